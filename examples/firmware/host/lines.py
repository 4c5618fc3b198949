"""Serial lines to the firmware: in QEMU, or on a board."""

import importlib
import os
import select
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from simpleserial import Line, TargetError

MACHINES = {
    "mps2-an386": ("qemu-system-arm", "-M", "mps2-an386"),
    "microbit": ("qemu-system-arm", "-M", "microbit"),
    "riscv-virt": ("qemu-system-riscv32", "-M", "virt", "-bios", "none"),
}
USUAL_BOARD = "mps2-an386"
BAUD = 230_400


class Pipes:
    def __init__(self, to_target: int, from_target: int, timeout: float) -> None:
        self._to_target, self._from_target, self._timeout = to_target, from_target, timeout

    def write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._to_target, data) :]

    def read(self, size: int) -> bytes:
        ready, _, _ = select.select([self._from_target], [], [], self._timeout)
        return os.read(self._from_target, size) if ready else b""


@contextmanager
def emulated(
    image: Path, timeout: float, options: Sequence[str] = (), board: str = USUAL_BOARD
) -> Iterator[Line]:
    """Boots an ELF file, with the UART on QEMU's standard input and output."""
    devices = "-nodefaults", "-display", "none", "-serial", "stdio"
    command = [*MACHINES[board], *devices, "-kernel", str(image), *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
        assert qemu.stdin and qemu.stdout
        try:
            yield Pipes(qemu.stdin.fileno(), qemu.stdout.fileno(), timeout)
        finally:
            qemu.kill()


@contextmanager
def serial_port(device: str, timeout: float) -> Iterator[Line]:
    try:
        serial = importlib.import_module("serial")
    except ImportError:
        raise TargetError("a serial port needs pyserial: pip install pyserial") from None
    with serial.Serial(device, BAUD, timeout=0.3) as port:
        # End any packet that was cut off, and drop the answer to it.
        port.write(b"\0")
        port.read(4096)
        port.timeout = timeout
        yield port
