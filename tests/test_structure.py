"""Imports run one way, and the package works from a wheel."""

import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import maskc

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "compiler" / "maskc"
COMMON = (
    "ir",
    "deep_stack",
    "errors",
    "generators",
    "options",
    "resources",
    "templating",
    "version",
)
ALLOWED = {
    "ir": (),
    "logic": ("verify.budget", "verify.gf2"),
    "frontend": ("logic",),
    "verify": (
        "backend.code",
        "backend.frame",
        "backend.halves",
        "backend.target",
    ),  # data, and no pass
    "verify/machine": (
        *("verify", "frontend", "execute.emulator", "execute.toolchain"),
        *("masking.claim", "masking.gadgets", "masking.schemes"),  # what is claimed, and of what
        "masking.transitions",
    ),
    "masking": ("verify", "logic"),
    "backend": (
        "masking.claim",
        "masking.gadgets",
        "masking.schemes",
        "masking.transitions",
        "build",
    ),
    "execute": ("build",),
    "modes": (
        *("build", "pipeline", "frontend.load", "execute.device"),
        *("backend.c_names", "backend.report", "masking.claim", "masking.gadgets.evidence"),
    ),
    "project": (
        *("api", "interrupts", "staging", "frontend.files", "frontend.load"),
        *("backend.report", "masking.transitions", "verify.machine.findings"),
    ),
    "leakage": (
        "verify.machine",
        "masking.gadgets",
        "masking.transitions",
        "frontend.overrides",
        "execute.toolchain",
    ),
    "explore": (
        *("pipeline", "backend.c_names", "backend.report", "backend.targets"),
        *("masking.claim", "masking.gadgets", "masking.geometry", "masking.schemes"),
    ),
}


def nodes(folder, kind):
    for path in (PACKAGE / folder).rglob("*.py"):
        own_layer = path.parent.relative_to(PACKAGE).as_posix()
        if "generated" not in path.parts and (own_layer == folder or own_layer not in ALLOWED):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            yield from (node for node in ast.walk(tree) if isinstance(node, kind))


@pytest.mark.parametrize("layer", ALLOWED)
def test_layer_imports_only_what_lies_below(layer):
    allowed = tuple(f"maskc.{name}." for name in (layer, *COMMON, *ALLOWED[layer]))
    imported = {f"{n.module}.{a.name}." for n in nodes(layer, ast.ImportFrom) for a in n.names}
    assert [m for m in imported if m.startswith("maskc") and not m.startswith(allowed)] == []


@pytest.mark.parametrize("layer", ALLOWED)
def test_only_the_command_line_prints_or_exits(layer):
    assert not {ast.unparse(call.func) for call in nodes(layer, ast.Call)} & {"print", "sys.exit"}


def test_verifying_loads_no_pass(tmp_path):
    maskc.compile("aes_sbox").write(tmp_path)
    script = """if True:
        import pathlib, sys
        from maskc.cli.verify import verify_command
        assert verify_command(pathlib.Path(sys.argv[1])).status == 0
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    compiler = tuple(f"maskc.{name}" for name in ("pipeline", "backend", "masking."))
    permitted = tuple(f"maskc.{name}" for name in ALLOWED["verify/machine"])
    assert "maskc.verify.machine.verifier" in loaded
    assert [m for m in loaded if m.startswith(compiler) and not m.startswith(permitted)] == []


def test_the_wheel_runs_aes_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    ports = ["key=000102030405060708090a0b0c0d0e0f", "plaintext=00112233445566778899aabbccddeeff"]

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    where = python("-c", "from maskc import resources; print(resources.folder('circuits'))")
    assert where.startswith(str(tmp_path.resolve()))
    found = python("-m", "maskc", "run", "aes128", "--shares", "4", *ports)
    assert found == "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n"
