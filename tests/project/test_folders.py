import json
import os
import shutil
from pathlib import Path

import pytest

import maskc
from helpers.projects import FOLDER_LIST, GATE, MANIFEST, build, configure, problems, table, tree
from maskc.project.drift import line_changes, value_changes
from maskc.project.records import digest

HEADER, KERNEL = Path("out/gate.h"), Path("out/gate_kernel.S")


@pytest.fixture
def built():
    configure(table())
    assert build().exit_code == 0
    return tree()


def refused(words, *arguments):
    before = tree()
    result = build(*arguments)
    return (result.exit_code, words in result.stderr, tree()) == (2, True, before)


def test_check_writes_nothing():
    configure(table())
    assert {kind for kind, _ in problems("--check")} == {"missing"}
    assert sorted(path.name for path in Path().iterdir()) == ["gate.mc", "maskc.toml"]


def test_unchanged_files_keep_their_time(built):
    for path in Path().rglob("*"):
        os.utime(path, (1, 1))
    HEADER.unlink()
    assert problems("--check") == [("missing", "out/gate.h")]
    assert json.loads(build("--json").stdout)["builds"][0]["written"] == ["out/gate.h"]
    maskc.compile("gate.mc").write("out")
    assert [name for name in built if Path(name).stat().st_mtime != 1] == ["out/gate.h"]
    assert (tree(), problems("--check")) == (built, [])


def test_drift_leads_with_the_figures_and_is_short(built):
    configure(table(shares=8))
    lines = build("--check").stdout.splitlines()
    assert lines[1] == "  out/gate.json: out of date"
    leading = [line.split(":")[0].strip() for line in lines[2:14]]
    assert leading[:2] == ["flash_bytes", "exports.gate.cycles"]
    assert "exports.gate.total.cost" in leading
    assert "      security.order: 1 -> 7" in lines
    assert len(lines) < 70
    assert max(map(len, lines)) < 150


def test_another_random_cost_is_drift(built):
    configure(table(random_cost=50))
    result = build("--check")
    assert (result.exit_code, result.stdout.splitlines()[2].strip()) == (1, "random_cost: 20 -> 50")
    assert (build().exit_code, problems("--check")) == (0, [])


def test_a_changed_source_shows_within_the_hints(built):
    Path("gate.mc").write_text(GATE + "// remark")
    [problem] = json.loads(build("--check", "--json").stdout)["builds"][0]["problems"]
    [detail] = problem["details"]
    assert detail.startswith("sources.0.text: ...")
    assert detail.endswith('// remark"')


def test_an_edit_is_shown_and_undone(built):
    lines = KERNEL.read_text().split("\n")
    KERNEL.write_text("\n".join([*lines[:30], "    nop", *lines[30:]]))
    shown = "gate_kernel.S:31: edited since it was built\n      -     nop\nChanges"
    assert shown in build("--check").stdout
    assert "replaced out/gate_kernel.S, which had been edited" in build().stdout
    assert tree() == built


def test_diffs_of_awkward_files():
    long = "\n".join(map(str, range(5000)))
    line, diff = line_changes(long, long.replace("\n7\n", "\nx\n").replace("\n4000\n", "\n"))
    assert (line, diff[:2], diff[-1][:3]) == (8, ["- 7", "+ x"], "...")
    assert line_changes("a", "a\n")[1] == ["only the newlines at the end differ"]
    assert "needle" in line_changes("x" * 9999, "x" * 5000 + "needle" + "x" * 5000)[1][1]
    assert value_changes("<<<<<<<", "{}") == []
    assert value_changes('{"a": 200}', '{"a": 210, "b": 1}') == [
        "a: 200 -> 210 (+5.0%)",
        "b: nothing -> 1",
    ]


def test_a_checkout_with_crlf(built):
    for name, data in built.items():
        Path(name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert {kind for kind, _ in problems("--check")} == {"line_endings"}
    assert "eol=lf" in build("--check").stdout
    configure(table(name="other"))
    assert (problems(), problems("--check"), HEADER.exists()) == ([], [], False)


@pytest.mark.parametrize("change", [{"name": "other"}, {"name": "GATE"}, {"output": "new"}])
def test_stale_files_go_and_foreign_ones_stay(built, change):
    Path("out/mine.h").write_text("mine")
    assert problems("--check") == []
    configure(table("renamed", **change))
    assert ("stale", "out/gate.h") in problems("--check")
    assert "out/gate.h" in json.loads(build("--json").stdout)["removed"]
    assert [name for name in tree() if name.startswith("out/gate")] == []
    assert (Path("out/mine.h").read_text(), problems("--check")) == ("mine", [])


def test_a_dropped_folder_goes_but_not_its_copy(built):
    shutil.copytree("out", "copy")
    before = tree(Path("copy"))
    configure(table(output="new"))
    assert (problems(), Path("out").exists(), tree(Path("copy"))) == ([], False, before)


def test_a_folder_under_a_new_spelling_is_not_stale(built):
    Path("link").symlink_to("out")
    configure(table(output="link"))
    assert (problems(), problems("--check"), HEADER.exists()) == ([], [], True)


def test_an_edited_stale_file_is_kept(built):
    HEADER.write_text("mine now")
    configure(table(name="other"))
    assert problems() == problems("--check") == [("stale", "out/gate.h")]
    assert (HEADER.read_text(), KERNEL.exists()) == ("mine now", False)
    HEADER.unlink()
    assert problems() == problems("--check") == []


def test_a_stale_file_that_became_a_source_is_kept():
    Path("and.txt").write_text("1 3\n2 1 1\n1 1\n\n2 1 0 1 2 AND\n")
    configure(table())
    build()
    shutil.copy("and.txt", "out/and.txt")
    manifest = json.loads(Path("out", MANIFEST).read_text())
    record = {"build": "one", "file": "and.txt", "sha256": digest(Path("and.txt").read_bytes())}
    Path("out", MANIFEST).write_text(json.dumps(manifest | {"files": [*manifest["files"], record]}))
    configure(table(circuit="out/and.txt"))
    assert (problems(), Path("out/and.txt").exists()) == ([], True)


@pytest.mark.parametrize(
    "place",
    [lambda: HEADER.write_text("mine"), HEADER.mkdir, lambda: HEADER.symlink_to("../elsewhere")],
)
def test_a_foreign_file_with_the_name_of_an_output(place):
    configure(table())
    Path("out").mkdir()
    place()
    assert ("changed", "out/gate.h") in problems("--check")
    assert refused("'out/gate.h' is in the way")


def test_a_file_that_no_run_has_written_is_never_removed():
    configure(table())
    maskc.compile(Path("gate.mc")).write("out")
    assert problems() == problems("--check") == []
    configure(table(shares=3))
    assert problems() == []
    configure(table(output="elsewhere"))
    assert problems() == problems("--check") == []
    headers = {"maskc.h", "maskc_chacha8.h", "maskc_chacha20.h"}
    assert set(tree(Path("out"))) == {"gate.hints.json", *headers}


def test_equal_files_of_a_compile_are_taken_over():
    configure(table())
    maskc.compile("gate.mc").write("out")
    assert problems("--check") == [("record", f"out/{MANIFEST}")]
    assert problems() == problems("--check") == []
    Path(FOLDER_LIST).unlink()
    assert problems("--check") == [("record", FOLDER_LIST)]


def test_no_source_is_overwritten():
    configure(table(circuit="gate.c", output="."))
    Path("gate.c").write_text(GATE)
    assert refused("would overwrite the source 'gate.c'")
    Path("gate.json").write_text(table(output="."))
    assert refused("would overwrite the source 'gate.json'", "--config", "gate.json")


@pytest.mark.thorough
def test_some_builds_leave_the_others_alone():
    others = table("b", name="b"), table("c", output="far")
    configure(table("a"), *others)
    assert problems("a") == problems("b", "c") == problems("--check") == []
    before = tree()
    assert (problems("a"), problems("a", "--check"), tree()) == ([], [], before)
    configure(table("a", output="moved"), *others)
    assert problems("a") == problems("--check") == []
    assert (HEADER.exists(), Path("out/maskc.h").exists()) == (False, True)
    configure(table("a", name="b", shares=3), *others)
    assert refused("a file of 'b'", "a")


def test_a_folder_has_one_project(built):
    Path("second.toml").write_text(table(name="other"))
    assert refused("holds the builds of 'maskc.toml'", "--config", "second.toml")
    Path("second.toml").write_text(table(output="new"))
    Path("second.outputs.json").write_text('{"format": 1, "folders": ["out"]}')
    assert (problems("--config", "second.toml"), HEADER.exists()) == ([], True)
    Path("maskc.toml").rename("moved.toml")
    assert problems("--config", "moved.toml") == []


@pytest.mark.parametrize("file", ["../mine", "..\\mine", "..", "{here}/mine", "", MANIFEST, 3])
@pytest.mark.sampled(quick=2)
def test_a_manifest_names_nothing_outside_its_folder(built, file, tmp_path):
    Path("mine").write_text("mine")
    file = file.format(here=tmp_path) if isinstance(file, str) else file
    record = {"build": "old", "file": file, "sha256": digest(b"mine")}
    manifest = {"format": 1, "project": "../maskc.toml", "files": [record]}
    Path("out", MANIFEST).write_text(json.dumps(manifest))
    assert refused("is damaged")


@pytest.mark.parametrize("record", [f"out/{MANIFEST}", FOLDER_LIST])
def test_damaged_records(built, record):
    for text in ("<<<<<<< ours", "[]", '{"format": 1}', '{"format": 1, "folders": "out"}'):
        Path(record).write_text(text)
        assert refused(f"'{record}' is damaged")
    Path(record).write_text('{"format": 2}')
    assert refused("use a newer maskc")
