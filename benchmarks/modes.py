"""Print the table of docs/modes.md: instructions of AES-128 in CTR and GCM, through the C API.

They are counted in the emulator, since much of a mode is C, whose cycles the reports do not model.
Refills run outside the emulator, so making random numbers is not counted.
"""

import capstone
import unicorn

import maskc
from maskc.execute.device import Device
from maskc.modes.catalogue import plan_job

BLOCKS = {"cortex-m4": 2, "neon": 8}
SHARES = (1, 2, 4)
SHORT, LONG = 128, 384
"""Whole runs and batches, so that their difference is the cost of the bytes alone."""


class Counter:
    def __init__(self, build: maskc.Build) -> None:
        self._device = Device(build)
        self._count = 0
        self._lengths: dict[tuple[int, int], int] = {}
        self._device.emulator.core.hook_add(unicorn.UC_HOOK_BLOCK, self._enter)

    def _enter(self, core: unicorn.Uc, address: int, size: int, _: object) -> None:
        if (address, size) not in self._lengths:
            thumb = core.query(unicorn.UC_QUERY_MODE) & unicorn.UC_MODE_THUMB
            mode = capstone.CS_MODE_THUMB if thumb else capstone.CS_MODE_ARM
            code = self._device.emulator.read(address, size)
            listing = capstone.Cs(capstone.CS_ARCH_ARM, mode).disasm_lite(code, address)
            self._lengths[address, size] = len(list(listing))
        self._count += self._lengths[address, size]

    def per_byte(self, name: str, iv_bytes: int) -> str:
        build, counts = self._device.build, []
        for size in (SHORT, LONG):
            inputs = {"key": bytes(16), "iv": bytes(iv_bytes), name: bytes(size)}
            job = plan_job(
                build.report["mode"], build.circuit, build.report["blocks"], inputs, None
            )
            assert job
            self._count = 0
            job.run(self._device)
            counts.append(self._count)
        return f"{(counts[1] - counts[0]) / (LONG - SHORT):,.0f}"


def main() -> None:
    print("| Target | Blocks | Shares | CTR | GCM | GCM, hashed IV | AAD |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for target, blocks in BLOCKS.items():
        for shares in SHARES:
            options = (
                maskc.Options(target=target, shares=shares, blocks=blocks, mode=mode)
                for mode in ("ctr", "gcm")
            )
            ctr, gcm = (Counter(maskc.compile("aes128", each)) for each in options)
            cases = (ctr, "plaintext", 16), (gcm, "plaintext", 12), (gcm, "plaintext", 16)
            cells = [counter.per_byte(name, iv) for counter, name, iv in (*cases, (gcm, "aad", 12))]
            print(f"| {target} | {blocks} | {shares} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
