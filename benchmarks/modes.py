"""What one message costs in a mode.

The report's `per_message` and `per_kib` describe long messages. So the message runs in the
emulator, and each call that the driver makes to the kernel is priced from the report. The driver
is C, which has no modelled cycles: only its instructions are counted.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import capstone
import unicorn

import maskc
from maskc.machine.emulator.device import Device
from maskc.modes.catalogue import plan_job

PORT_FUNCTIONS = ("encode", "decode", "refresh", "from_shares", "to_shares", "wipe")
SHAKE_OUTPUT_BYTES = 128
KMAC_TAG_BYTES = 32


class Message(NamedTuple):
    calls: list[Any]
    """The report's costs of each call to the kernel."""
    driver: float
    """The driver's part of all instructions."""


def run_message(build: maskc.Build, size: int) -> Message:
    """Encrypts, authenticates or hashes `size` bytes. Setting the key is not counted."""
    mode = build.report["mode"]
    job = plan_job((mode,), build.circuit, 1, _inputs(mode, size), None)
    device = Device(build)
    tracer = _Tracer(device, job.function)
    job.run(device)
    device.emulator.close()
    in_kernel = sum(call["instructions"] for call in tracer.calls)
    return Message(tracer.calls, tracer.in_driver / (tracer.in_driver + in_kernel))


def _inputs(mode: str, size: int) -> dict[str, bytes]:
    text = bytes(size)
    match mode:
        case "shake256":
            return {"message": text, "size": bytes([SHAKE_OUTPUT_BYTES])}
        case "kmac256":
            return {"key": bytes(32), "message": text, "size": bytes([KMAC_TAG_BYTES])}
        case "cmac" | "hmac":
            return {"key": bytes(32 if mode == "hmac" else 16), "message": text}
    key, iv = 32 if mode == "stream" else 16, 12 if mode in ("ccm", "gcm") else 16
    return {"key": bytes(key), "iv": bytes(iv), "plaintext": text}


def _functions(report: Any) -> Iterator[tuple[str, Any]]:
    """The kernel's functions, with their costs."""
    yield from report["exports"].items()
    for name, port in report["ports"].items():
        yield from ((f"{name}_{kind}", port[kind]) for kind in PORT_FUNCTIONS if port[kind])


class _Tracer:
    """Follows a 32-bit core from the start of `function`, and tells the kernel from the driver."""

    def __init__(self, device: Device, function: str) -> None:
        self.calls: list[Any] = []
        self.in_driver = 0
        self._emulator, build = device.emulator, device.build

        def address(name: str) -> int:
            return self._emulator.symbols[f"{build.name}_{name}"] & ~1

        self._start = address(function)
        self._costs = {address(name): cost for name, cost in _functions(build.report)}
        self._returns_to: int | None = None
        self._emulator.core.hook_add(unicorn.UC_HOOK_BLOCK, self._enter_block)

    def _enter_block(self, core: unicorn.Uc, address: int, size: int, _: object) -> None:
        # Up to the return nothing is a new call, though a function starts again after a refill.
        if self._returns_to not in (None, address):
            return
        self._returns_to = None
        if address == self._start:
            self.calls, self.in_driver = [], 0
        if address in self._costs:
            self.calls.append(self._costs[address])
            self._returns_to = core.reg_read(self._emulator.architecture.lr) & ~1
        else:
            self.in_driver += self._instructions(address, size)

    def _instructions(self, address: int, size: int) -> int:
        if not self._emulator.architecture.convention.thumb_bit:
            return size // 4
        decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        return len(list(decoder.disasm_lite(self._emulator.read(address, size), address)))
