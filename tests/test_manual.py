"""What the manual and the examples show must work."""

import re
from pathlib import Path

import pytest

import maskc
from helpers.bench import Bench, build
from helpers.generators import Board, seed_error, stick

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("examples/*/README.md")),
    *MANUAL,
]
FOLDERS = ".ci benchmarks circuits compiler docs examples generated grammar templates tests tools"
MOST_WORDS = 22_000


def blocks(language):
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [code for text in texts for code in re.findall(f"```{language}\n(.*?)```", text, re.S)]


CIRCUITS = blocks("mc") + [path.read_text() for path in sorted(ROOT.glob("examples/*.mc"))]


@pytest.mark.parametrize("source", CIRCUITS, ids=range(len(CIRCUITS)))
@pytest.mark.sampled(quick=0, more=4)
def test_circuits_pass_their_tests(source):
    built = build(source, shares=3, scheme="auto")
    assert built.circuit.tests
    for test in built.circuit.tests:
        assert maskc.run(built, test.inputs, test.export) == test.expected


@pytest.mark.thorough
def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [code] = blocks("python")
    exec(code, {})
    assert (tmp_path / "out" / "aes128.h").is_file()


@pytest.mark.thorough
def test_the_firmware_example():
    generator = """
        #include <stdint.h>
        int trng_read(uint32_t *word) { static uint32_t n; *word = n += 0x9e3779b9; return 0; }"""
    extra = {"caller.c": (ROOT / "examples/encrypt_block.c").read_text(), "trng.c": generator}
    emulator = Bench(build("aes128"), extra=extra, flags=["-Wall", "-Werror"]).emulator
    block = emulator.allocate(bytes(range(0, 256, 17)))
    assert emulator.call("encrypt_block", block, block) != 0
    assert emulator.call("start") == 0
    assert emulator.call("encrypt_block", block, block) != 0  # there is no key yet
    assert emulator.call("set_key", emulator.allocate(bytes(range(16)))) == 0
    assert emulator.call("reseed") == 0
    assert emulator.call("encrypt_block", block, block) == 0
    assert emulator.read(block, 16).hex() == "69c4e0d86a7b0430d8cdb78070b4c55a"


def test_examples_wipe_their_local_ports():
    files = (path.read_text() for path in ROOT.glob("examples/**/*.c"))
    for code in (*blocks("c"), *files):
        for port, name in re.findall(r"^ +(aes128_\w+)_t (\w+);", code, re.M):
            assert f"{port}_wipe(&{name});" in code


@pytest.mark.thorough
def test_the_generator_example():
    [code] = [code for code in blocks("c") if "aes128_trng_recover" in code]
    board = Board(build("aes128", rng="stm32f4"), extra={"caller.c": code}, flags=["-Werror"])
    key = board.emulator.allocate(bytes(16))
    board.generator.enabled = False
    board.generator.restart({60: seed_error})
    assert board.emulator.call("start", key) == 0
    assert len(board.generator.given) > 60 + 90
    board.generator.restart({60: stick()})
    assert board.emulator.call("start", key) != 0


@pytest.mark.thorough
def test_the_encase_example():
    [code] = [code for code in blocks("c") if "tet_encase.h" in code]
    bench = Bench(build("tet", mode="encase"), extra={"caller.c": code}, flags=["-Wall", "-Werror"])
    emulator, rng = bench.emulator, bench.rng()
    block = emulator.allocate(bytes(range(0, 256, 17)))
    assert emulator.call("set_key", emulator.allocate(bytes(range(16))), rng) == 0
    assert emulator.call("encrypt_block", block, rng) == 0
    assert emulator.read(block, 16).hex() == "aed37081729cf9b79f43167fc306ae1d"


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    """The text of a page without its fenced code."""
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """The anchors that GitHub makes from a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page).lower(), re.M)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


@each_page
def test_paths_in_backticks_exist(page):
    """A path may leave out leading folders, as `readers/blif.py` does."""
    folders = [ROOT / name for name in FOLDERS.split()]
    known = [path.as_posix() for folder in folders for path in (folder, *folder.rglob("*"))]
    words = " ".join(re.findall(r"`([^`\n]+)`", prose(page))).split()
    # Not every word with a slash is a path of this repository: `cryptolu/maps`, `build/aes128`.
    roots = "|".join(FOLDERS.split())
    path = re.compile(rf"\w[\w./-]*(/|\.py|\.j2)|({roots})/[\w./-]+")
    named = [word.rstrip("/") for word in words if path.fullmatch(word)]
    assert [name for name in named if not any(p.endswith(f"/{name}") for p in known)] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) <= MOST_WORDS
