"""What AES-128 costs on the Cortex-M4 once the making of its random words is counted."""

import maskc
from benchmarks import chacha
from benchmarks.tables import Pieces, costs, table
from maskc.machine.emulator.toolchain import find_toolchain

BLOCKS = 2
STM32F4_PERIODS = {24: 20, 168: 140}
"""The core's cycles for each word of the generator, by the core's clock in MHz."""


def sources() -> Pieces:
    toolchain = find_toolchain("cortex-m4")
    images = {rounds: chacha.link(toolchain, rounds) for rounds in (8, 20)}
    rows = []
    for shares in (2, 4):
        stream = costs("aes128", shares=shares, blocks=BLOCKS)
        words = stream.random_bytes * BLOCKS // 4
        refills = (chacha.refill_cycles(image, words) for image in images.values())
        polling = maskc.compile(
            "aes128", maskc.Options(shares=shares, blocks=BLOCKS, rng="stm32f4")
        )
        paced = (polling.paced_cycles("encrypt", period) for period in STM32F4_PERIODS.values())
        seeded = (stream.cycles + refill // BLOCKS for refill in refills)
        rows.append((shares, stream.cycles, *seeded, *(call // BLOCKS for call in paced)))
    clocks = "|".join(f"STM32F4, {clock} MHz" for clock in STM32F4_PERIODS)
    return {
        "randomness": table(f"Shares|Full buffer|ChaCha8|ChaCha20|{clocks}", rows),
        "toolchain": toolchain.name,
    }
