import inspect
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from helpers.projects import build, configure, table, tree
from maskc.cli import main
from maskc.project.config import read_project
from maskc.project.keys import BUILD_KEYS

ONE = table()
BUDGET = ONE + "[builds.one.budget]\n"


def test_every_option_of_compile_is_a_key():
    options = set(inspect.signature(main._compile).parameters)
    assert options - {"context", "emit", "as_json", "profile"} == BUILD_KEYS.keys() - {"budget"}


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        (
            'circuit = "gate.mc"\norder = 2\nblocks = 2\ndefine.TURN = 3\nname = "g"',
            "gate.mc --order 2 --blocks 2 -D TURN=3 --name g",
        ),
        (
            'circuit = "and.txt"\nrename = { in0 = "k" }\npublic = ["in1"]\ntarget = "neon"',
            "and.txt --rename in0=k --public in1 --target neon",
        ),
    ],
)
def test_a_build_has_the_bytes_of_a_compile(keys, line):
    Path("and.txt").write_text("1 3\n2 1 1\n1 1\n\n2 1 0 1 2 AND\n")
    configure(f'[builds.one]\noutput = "out"\n{keys}')
    assert build().exit_code == 0
    assert CliRunner().invoke(main.app, ["compile", *line.split(), "-o", "alone"]).exit_code == 0
    assert tree(Path("alone")).items() < tree(Path("out")).items()


def test_defaults():
    defaults = "[defaults]\nshares = 4\nrng = 'sam4c'\nrng_base = 0x5000_0000\ndefine.TURN = 2\n"
    configure(defaults, table("a"), table("b", order=2, define={}))
    a, b = read_project(Path("maskc.toml")).builds.values()
    assert (a.options.shares, a.options.rng_base, a.choice.define) == (4, 0x5000_0000, {"TURN": 2})
    assert (b.options.shares, b.options.rng, b.choice.define) == (3, "sam4c", {})


@pytest.mark.parametrize("config", ["sub", "sub/maskc.toml"])
def test_paths_start_from_the_file(config):
    Path("sub").mkdir()
    configure(table(output="../beside"), folder=Path("sub"))
    assert build("--config", config).exit_code == 0
    assert Path("beside/gate.h").is_file()
    assert build("--check", "--config", str(Path(config).resolve())).exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_as_windows_saves_them(encoding):
    def save(text):
        Path("maskc.toml").write_bytes(f"# Grégoire\n{text}".replace("\n", "\r\n").encode(encoding))

    save(table(shares=3))
    assert read_project(Path("maskc.toml")).builds["one"].options.shares == 3
    save(table(shars=3))
    assert build().stderr.startswith("maskc.toml:5:1: ")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (ONE + "shars = 3", 4, "did you mean 'shares'?"),
        (ONE + "SHARES = 3", 4, "did you mean 'shares'?"),
        (ONE + "rng-base = 3", 4, "did you mean 'rng_base'?"),
        (ONE + "# shars = 1\ntop = '''\nshars = 2\n'''\n'shars' = 3\n", 8, "'shares'?"),
        (ONE + "public = [\n'a',\n]\nrevers = [\n'a',\n]\n", 7, "did you mean 'reverse'?"),
        (ONE + "budget = { max_cycle = 3 }", 4, "did you mean 'max_cycles'?"),
        (table("a", shares=3) + table("b", shares="3"), 8, "must be a whole number, but is a str"),
        (BUDGET + "cycles = 3", 5, "did you mean 'max_cycles'?"),
        (BUDGET + "order = 3", 5, "did you mean 'min_order'?"),
        (BUDGET + "shares = 3", 5, "it belongs right under [builds.NAME]"),
        (BUDGET + "max_cycles = -1", 5, "is negative"),
        (BUDGET + "max_cycles = 1e4", 5, "is a fraction"),
        (BUDGET + "model = 'bounded moment'", 5, "did you mean 'bounded-moment'?"),
        (BUDGET + "transition_model = ['register']", 5, "did you mean 'registers'?"),
        (BUDGET + "transition_model = []", 5, "is empty"),
        (BUDGET + "transition_model = ['memory']", 5, "checks nothing without"),
        (BUDGET + "exports.gat.max_cycles = 1", 5, "did you mean 'gate'?"),
        (BUDGET + "[builds.one.budget.exports.gat]", 5, "no export named 'gat'"),
        (ONE + "format = 1", 4, "at the top of the file"),
        ("format = 2\nnovelty = 1\n" + ONE, 1, "use a newer maskc"),
        ("[build.one]", 1, "did you mean 'builds'?"),
        ("[[builds]]\ncircuit = 'x'", 1, "single brackets"),
        ("[builds]\ncircuit = 'x'", 2, "start each build with [builds.NAME]"),
        ("", 1, "lists no build"),
        ("\n[builds.one]\ncircuit = 'x'", 2, "has no 'output'"),
        ("[defaults]\nscheme = 1\n" + table(scheme="isw"), 2, "must be a string"),
        pytest.param(ONE + "shares = 0x" + "f" * 9999, 4, "is too large", id="huge"),
        (table(output="out "), 3, "with a space"),
        (table(output="\N{REPLACEMENT CHARACTER}"), 3, "not UTF-8"),
        (ONE + "shares = true", 4, "must be a whole number"),
        (ONE + "public = [1]", 4, "a list of strings"),
        (ONE + "scheme = 'ISW'", 4, "did you mean 'isw'?"),
        (ONE + "scheme = isw", 4, "this is not TOML"),
        (ONE + "scheme = \u201cisw\u201d", 4, "use plain quotes"),
        (ONE + "public = [\n\n", 4, "this is not TOML"),
        (ONE + ONE, 4, "already defined"),
        (ONE + "shares = 33", 4, "the nearest is shares = 32"),
        (ONE + "shares = 3\nscheme = 'gpss'", 5, 'scheme = "gpss" does not work with 3 shares'),
        (ONE + "shares = 3\norder = 3", 5, "only one of the two"),
        (ONE + "scheme = 'bbp'\nrefresh = 'tight'", 5, 'refresh = "typed"'),
        (ONE + "name = 'maskc'", 4, "reserved"),
        (ONE + "top = 'x'", 4, "is for netlists"),
        (ONE + "[builds.one.define]\nTURN = 2\nTURM = 1", 6, "did you mean 'TURN'?"),
        (table(circuit="aes_128"), 2, "did you mean 'aes128'?"),
        (table(circuit="gone.mc"), 2, "a path is taken from this file's folder"),
        (table(output="out\tet"), 3, "write paths with /"),
        ('[builds.one]\noutput = "out\\aes"', 2, "write paths with /"),
        (table(output=""), 3, "is empty"),
        (table(output="~/out"), 3, "not expanded"),
        (table("a") + table("b", shares=3), 4, "write different contents to 'out/gate_kernel.S'"),
        (table("a") + table("b", name="GATE"), 4, "where case is ignored"),
        (table("a") + table("b", output="OUT"), 6, "one folder on some systems"),
        (table("a") + table("b", output="out/gate.h"), 3, "both a file of 'a' and a folder"),
    ],
)
def test_mistakes_get_their_line(text, line, words):
    configure(text)
    before = tree()
    result = build("--json")
    error = json.loads(result.stdout)["error"]
    assert (result.exit_code, error["file"], error["line"]) == (2, "maskc.toml", line)
    assert words in result.stderr
    assert tree() == before


def test_mistakes_with_no_line():
    assert "there is no file 'maskc.toml'" in build().stderr
    configure(ONE)
    assert "did you mean 'one'?" in build("onr").stderr
    configure("a = " + "[" * 5000)
    assert "nests too deeply" in build().stderr
    configure(table(output="gate.mc"))
    assert "Not a directory" in build().stderr


def test_a_mistake_in_a_source_names_the_build_and_stops_all():
    configure(table("good"), table("bad", circuit="bad.mc"))
    Path("bad.mc").write_text("export fn f(secret a: u8) -> (b: u8) {\n b = c; }")
    result = build("--jobs", "2")
    assert result.exit_code == 2
    assert result.stderr.startswith("bad.mc:2:6: error")
    assert "maskc.toml:4:9: note: in the build 'bad'" in result.stderr
    assert not Path("out").exists()


def test_an_extension_needs_its_target():
    configure(table(extension="crypto"))
    refused = build()
    assert refused.exit_code == 2
    assert 'has no extension = "crypto"' in refused.stderr
    configure(table(extension="crypto", target="neon"))
    assert build().exit_code == 0
    assert "extension crypto" in Path("out/gate.h").read_text()
