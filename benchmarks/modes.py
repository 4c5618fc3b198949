"""What a message costs in each mode, and a byte in GHASH alone.

A driver is C, whose cycles the reports do not model, so its instructions are counted in the
emulator. Refills run outside the emulator, so making random numbers is not counted.
"""

import capstone
import unicorn

import maskc
from benchmarks.tables import Pieces, costs, table
from maskc.machine.emulator.device import Device
from maskc.modes.catalogue import plan_job

ABSORBED_BYTES = 128
"""What one call of GHASH's `absorb` takes."""
MODES = {
    "aes128": ("ctr", "cbc", "cmac", "ccm", "gcm"),
    "ascon": ("aead",),
    "keccak": ("shake256", "kmac256"),
    "sha256": ("hmac",),
    "chacha20": ("stream",),
}
KIB = 16
"""The length of a long message."""


def all_modes() -> Pieces:
    rows = []
    for circuit, modes in MODES.items():
        build = maskc.compile(circuit, maskc.Options(mode=",".join(modes)))
        counter = Counter(build)
        for mode in modes:
            message, kib = (build.report["modes"][mode][key] for key in ("per_message", "per_kib"))
            whole = counter.run(mode, 1024 * KIB) - counter.run(mode, 0)
            driver = f"{1 - KIB * kib['instructions'] / whole:.0%}"
            figures = message["cost"], kib["cycles"], kib["random_bytes"] // 4, kib["cost"]
            rows.append((f"`{mode}`", *figures, driver))
    headings = "Mode|Cost of a message|Cycles a KiB|Random words a KiB|Cost a KiB|Driver"
    return {"modes": table(headings, rows)}


def ghash() -> Pieces:
    def absorb(target: str, shares: int, extension: str = "none"):
        return costs("ghash", "absorb", target=target, shares=shares, extension=extension)

    rows = []
    for shares in (1, 2, 4):
        totals = (
            absorb("cortex-m4", shares).cycles,
            absorb("neon", shares).cycles,
            absorb("neon64", shares).instructions,
            absorb("neon64", shares, "crypto").instructions,
        )
        rows.append((shares, *(total / ABSORBED_BYTES for total in totals)))
    headings = "`cortex-m4` cycles|`neon` cycles|`neon64` instructions|With `--extension crypto`"
    return {"ghash": table(f"Shares|{headings}", rows)}


class Counter:
    """Runs messages through a build's mode, and counts the instructions."""

    def __init__(self, build: maskc.Build) -> None:
        self._device = Device(build)
        self._count = 0
        self._block_lengths: dict[tuple[int, int], int] = {}
        self._device.emulator.core.hook_add(unicorn.UC_HOOK_BLOCK, self._enter_block)

    def run(self, mode: str, size: int) -> int:
        inputs = {"message": bytes(size)}
        if mode in ("ctr", "cbc", "ccm", "gcm", "aead", "stream"):
            inputs = {"plaintext": bytes(size), "iv": bytes(12 if mode in ("ccm", "gcm") else 16)}
        if mode != "shake256":
            inputs["key"] = bytes(32 if mode == "stream" else 16)
        job = plan_job((mode,), self._device.build.circuit, 1, inputs, None)
        self._count = 0
        job.run(self._device)
        return self._count

    def _enter_block(self, core: unicorn.Uc, address: int, size: int, _: object) -> None:
        if (address, size) not in self._block_lengths:
            thumb = core.query(unicorn.UC_QUERY_MODE) & unicorn.UC_MODE_THUMB
            mode = capstone.CS_MODE_THUMB if thumb else capstone.CS_MODE_ARM
            code = self._device.emulator.read(address, size)
            listing = capstone.Cs(capstone.CS_ARCH_ARM, mode).disasm_lite(code, address)
            self._block_lengths[address, size] = len(list(listing))
        self._count += self._block_lengths[address, size]
