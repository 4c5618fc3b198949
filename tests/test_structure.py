"""The layout of the package: imports run down only, folders stay small, and a wheel works."""

import ast
import os
import subprocess
import sys
import zipfile
from collections import Counter
from functools import cache
from importlib.util import resolve_name
from itertools import takewhile
from operator import eq
from pathlib import Path

import networkx
import pytest

import maskc
from maskc.machine.emulator.cores import CORES
from maskc.machine.targets import TARGETS
from maskc.options import CHOICES

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "compiler" / "maskc"
SHARED = ("support", "logic", "hardware", "options", "ir", "security", "output")
"""The lowest layers, from the bottom up. Any layer may import those that lie below it."""
LAYERS = dict.fromkeys(SHARED, ()) | {
    "frontend": (),
    "passes": (),
    "backend": (),
    "checks": ("backend",),
    "pipeline": ("passes", "backend", "checks"),
    "machine": ("frontend",),
    "verify": ("frontend", "machine"),
    "leakage": ("frontend", "machine"),
    "choices": ("passes", "backend", "pipeline"),
    "modes": ("frontend", "backend", "pipeline", "choices", "machine"),
    "explore": ("passes", "backend", "choices"),
    "api": ("frontend", "machine", "verify", "modes"),
    "project": ("frontend", "verify", "api"),
    "cli": (
        *("frontend", "choices", "machine", "verify", "leakage"),
        *("modes", "explore", "api", "project"),
    ),
    "__init__": ("verify", "api"),
    "__main__": ("cli",),
}
"""Each file and folder of the package from the bottom up, and what it may import besides SHARED."""
CHECKED_DATA = {"backend.code", "backend.frame", "backend.halves", "backend.target"}
"""All that `checks` may see of the back end: what its steps hand on, and none of the steps."""
MOST_MODULES = 15
"""In one folder, so that it can be read at a glance."""


@cache
def package():
    """The syntax tree of each module, by its name within the package."""
    trees = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        trees[name] = ast.parse(path.read_text(encoding="utf-8"))
    return trees


def within(module, part):
    return f"{module}.".startswith(f"{part}.")


def layer_of(module):
    return module.split(".")[0]


def imported_names(module, node):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        here = f"maskc.{module}".rpartition(".")[0]
        origin = resolve_name("." * node.level + (node.module or ""), here)
        return [f"{origin}.{alias.name}" for alias in node.names]
    return []


def defining_module(name, trees):
    parts = name.split(".")[1:]
    for end in range(len(parts), -1, -1):
        for module in (".".join(parts[:end]), ".".join([*parts[:end], "__init__"])):
            if module in trees:
                return module
    raise LookupError(name)


def imports(trees):
    return [
        (module, defining_module(name, trees))
        for module, tree in trees.items()
        for node in ast.walk(tree)
        for name in imported_names(module, node)
        if within(name, "maskc")
    ]


def modules_without_layer(trees):
    return [module for module in trees if layer_of(module) not in LAYERS]


def may_import(layer, module):
    if layer == "checks" and layer_of(module) == "backend":
        return module in CHECKED_DATA
    below = takewhile(lambda name: name != layer, SHARED)
    return layer_of(module) in (layer, *below, *LAYERS.get(layer, ()))


def forbidden_imports(trees):
    return [(a, b) for a, b in imports(trees) if not may_import(layer_of(a), b)]


def cycles(trees):
    """Among the files and folders of any one folder."""
    graph = networkx.DiGraph()
    for importer, imported in imports(trees):
        a, b = importer.split("."), imported.split(".")
        depth = 1 + len(list(takewhile(bool, map(eq, a, b))))
        graph.add_edge(".".join(a[:depth]), ".".join(b[:depth]))
    return [sorted(each) for each in networkx.strongly_connected_components(graph) if len(each) > 1]


def crowded_folders(trees):
    modules = (name.rpartition(".") for name in trees)
    counts = Counter(folder for folder, _, file in modules if file != "__init__")
    return [folder for folder, count in counts.items() if count > MOST_MODULES]


def written_by_hand(trees):
    return {name: tree for name, tree in trees.items() if not within(name, "frontend.generated")}


def undescribed_modules(trees):
    return [name for name, tree in written_by_hand(trees).items() if not ast.get_docstring(tree)]


def printing_modules(trees):
    return [
        module
        for module, tree in written_by_hand(trees).items()
        if layer_of(module) != "cli"
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.exit")
    ]


def upward_imports(layers):
    rank = list(layers).index
    return [(a, b) for a, imported in layers.items() for b in imported if rank(b) >= rank(a)]


@pytest.mark.parametrize(
    "check",
    [
        *(modules_without_layer, forbidden_imports, cycles),
        *(crowded_folders, undescribed_modules, printing_modules),
    ],
)
def test_the_package_has_no(check):
    assert check(package()) == []


def test_layers_exist_and_lie_above_what_they_import():
    assert LAYERS.keys() == set(map(layer_of, package()))
    assert upward_imports(LAYERS) == []
    assert upward_imports(LAYERS | {"logic": ("frontend",)}) == [("logic", "frontend")]


def test_the_tests_mirror_the_package():
    folders = {path.parent for path in (ROOT / "tests").glob("*/**/test_*.py")}
    names = [folder.relative_to(ROOT / "tests") for folder in folders]
    assert [n for n in names if not (PACKAGE / n).is_dir() and not (ROOT / n).is_dir()] == []


def parsed(sources):
    return {module: ast.parse(text) for module, text in ({"__init__": ""} | sources).items()}


@pytest.mark.parametrize("module", ["extra", "extra.__init__", "cli_extra"])
def test_a_module_without_a_layer_is_found(module):
    assert modules_without_layer(parsed({module: "", "cli.extra": ""})) == [module]


@pytest.mark.parametrize(
    ("module", "text", "imported"),
    [
        ("ir.a", "import maskc.pipeline", "pipeline"),
        ("ir.a", "from maskc import pipeline", "pipeline"),
        ("ir.a", "from ..pipeline import run", "pipeline"),
        ("ir.a", "from maskc import Options", "__init__"),
        ("ir.a", "if TYPE_CHECKING: from maskc.cli import main", "cli.main"),
        ("options", "def f(): from maskc.ir.circuit import Port", "ir.circuit"),
        ("passes.a", "from maskc.verify import results", "verify.results"),
        ("verify.a", "from maskc.backend import code", "backend.code"),
        ("machine.a", "from maskc.passes import regions", "passes.regions"),
        ("leakage.a", "from maskc.verify import results", "verify.results"),
        ("checks.a", "from maskc.backend.steps import spill", "backend.steps.spill"),
    ],
)
def test_a_forbidden_import_is_found(module, text, imported):
    assert forbidden_imports(parsed({module: text, imported: ""})) == [(module, imported)]


def test_a_cycle_is_found():
    files = {"ir.a": "import maskc.ir.b", "ir.b": "def f(): from . import a"}
    assert cycles(parsed(files)) == [["ir.a", "ir.b"]]
    folders = {"ir.x.a": "import maskc.ir.y.b", "ir.y.b": "import maskc.ir.x.c", "ir.x.c": ""}
    assert cycles(parsed(folders)) == [["ir.x", "ir.y"]]


def test_a_crowded_folder_and_a_module_without_a_docstring_are_found():
    full = {f"ir.m{n}": '"""Described."""' for n in range(MOST_MODULES)}
    assert crowded_folders(parsed(full)) == []
    assert crowded_folders(parsed(full | {"ir.more": ""})) == ["ir"]
    assert undescribed_modules(parsed(full | {"ir.more": ""})) == ["__init__", "ir.more"]


def test_printing_outside_the_command_line_is_found():
    trees = parsed({"cli.a": "print()", "api": "print()", "ir.a": "sys.exit()"})
    assert printing_modules(trees) == ["api", "ir.a"]


def test_every_target_has_a_row_in_the_emulator_and_in_the_verifier():
    assert CORES.keys() == TARGETS.keys() == CHOICES["target"].keys()


def test_verifying_loads_no_pass(tmp_path):
    maskc.compile("aes_sbox").write(tmp_path)
    script = """if True:
        import pathlib, sys
        from maskc.cli.commands.verify import verify_command
        assert verify_command(pathlib.Path(sys.argv[1])).status == 0
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert "maskc.verify.verifier" in loaded
    compiler = ("maskc.pipeline", "maskc.passes", "maskc.backend", "maskc.checks")
    assert [module for module in loaded if module.startswith(compiler)] == []


@pytest.mark.thorough
def test_the_wheel_runs_aes_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    ports = ["key=000102030405060708090a0b0c0d0e0f", "plaintext=00112233445566778899aabbccddeeff"]

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    where = python("-c", "from maskc.support import resources; print(resources.folder('circuits'))")
    assert where.startswith(str(tmp_path.resolve()))
    found = python("-m", "maskc", "run", "aes128", "--shares", "4", *ports)
    assert found == "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n"
