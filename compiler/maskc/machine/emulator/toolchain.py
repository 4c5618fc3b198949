"""Find a compiler for a target, and link sources into an image for the emulator."""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from maskc.machine.emulator.cores import CORES
from maskc.support.errors import MaskcError
from maskc.support.templating import template

CODE_ORIGIN = 0x0800_0000


@dataclass(frozen=True)
class Toolchain:
    name: str
    command: tuple[str, ...]
    link_flags: tuple[str, ...]

    def run(self, arguments: Sequence[str], folder: Path) -> str:
        """Run the compiler, and give its warnings."""
        command = [*self.command, *arguments]
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
            )
        except OSError as error:
            message = f"cannot start {self.name}: {error}"
            raise MaskcError(message, "check its installation") from None
        if done.returncode:
            complaint = " | ".join(done.stderr.strip().splitlines()[:6])
            hint = "check its installation, or set MASKC_TOOLCHAIN to gcc or zig to try the other"
            raise MaskcError(f"{self.name} failed: {complaint}", hint)
        return done.stderr

    def link(
        self, files: Mapping[str, str | bytes], entry: str, flags: Sequence[str] = ()
    ) -> bytes:
        """An ELF image of the sources and objects among `files`, with no C library."""
        script = template("emulator.ld.j2").render(entry=entry, origin=CODE_ORIGIN)
        sources = [name for name in files if name.endswith((".c", ".S", ".s", ".o"))]
        linking = ["-nostdlib", "-T", "image.ld", *self.link_flags]
        arguments = ["-O2", "-ffreestanding", *flags, *sources, *linking]
        return self._make({**files, "image.ld": script}, arguments)

    def assemble(self, name: str, text: str) -> bytes:
        return self._make({name: text}, ["-c", name])

    def _make(self, files: Mapping[str, str | bytes], arguments: Sequence[str]) -> bytes:
        with tempfile.TemporaryDirectory(prefix="maskc-") as temporary:
            folder = Path(temporary)
            for name, contents in files.items():
                (folder / name).write_bytes(
                    contents.encode() if isinstance(contents, str) else contents
                )
            self.run([*arguments, "-o", "image.elf"], folder)
            return (folder / "image.elf").read_bytes()


def gcc(target: str) -> Toolchain | None:
    core = CORES[target]
    path = shutil.which(core.gcc)
    return Toolchain(core.gcc, (path, *core.gcc_flags), core.gcc_link_flags) if path else None


def zig(target: str) -> Toolchain | None:
    """LLVM, from the ziglang package."""
    if importlib.util.find_spec("ziglang") is None:
        return None
    # -P: a file in the working folder must not shadow a module.
    command = (sys.executable, "-P", "-m", "ziglang", "cc", *CORES[target].zig_flags)
    flags = ("-fno-sanitize=undefined", "-fno-unwind-tables", "-g")
    return Toolchain("zig cc", (*command, *flags), CORES[target].zig_link_flags)


def find_toolchain(target: str) -> Toolchain:
    finders = {"gcc": gcc, "zig": zig}
    chosen = os.environ.get("MASKC_TOOLCHAIN")
    if chosen and chosen not in finders:
        raise MaskcError(f"MASKC_TOOLCHAIN is '{chosen}'", "set it to gcc or zig, or unset it")
    for name, find in finders.items():
        if (not chosen or chosen == name) and (toolchain := find(target)):
            return toolchain
    missing = f"{chosen} (MASKC_TOOLCHAIN) was not found" if chosen else "none was found"
    raise MaskcError(
        f"running code needs a C compiler for {target}, and {missing}",
        f"put {CORES[target].gcc} on PATH, or run `pip install ziglang` where maskc is installed",
    )
