"""Figures of others' code. That code is not here, so they are recorded.

A modelled figure comes from applying the rules of maskc's timing models to the peer's machine code.
"""

from typing import NamedTuple

from benchmarks.tables import Pieces, table

RANDOM_COST = 20
"""The cycles that the cost of a `Rival` has for each random word."""


class Rival(NamedTuple):
    """A whole job, on the Cortex-M4 unless a target is named."""

    name: str
    cost: int
    """Modelled cycles, with those for its random words."""
    unhardened: bool = True
    """Whether it is known to have no hardening."""

    @property
    def label(self) -> str:
        return f"{self.name}{'†' if self.unhardened else ''}"


# AES-128. ANSSI's SecAESSTM32 is unrolled here, and takes new masks for the block. The masked table
# is CENSUS's. Adomnicai and Peyrin always compute two blocks. The C is two-block fixsliced ISW
# whose order of XORs is pinned, written for this comparison and built by gcc 12.2: only its kernel
# counts.
_TWO_RANDOM_BITS = Rival("Adomnicai and Peyrin", 6_272)
BLOCK = {
    2: (_TWO_RANDOM_BITS, Rival("masked table", 7_226), Rival("ANSSI", 22_279, unhardened=False)),
    3: (Rival("C kernel", 55_558),),
    4: (Rival("C kernel", 98_550),),
}
"""By shares."""
TWO_BLOCKS = (_TWO_RANDOM_BITS, Rival("C kernel", 21_840))
SMALL_AES = {
    "cortex-m0plus": {2: (Rival("C kernel", 29_426),), 4: ()},
    "rv32": {2: (Rival("C kernel", 27_746),), 4: (Rival("C kernel", 127_154),)},
}
"""Two blocks, by target and shares."""
KEY_SETUP = Rival("ANSSI", 6_711, unhardened=False)

# A block of Speck64/128 at 2 shares, by the code that comes with the simulator MAPS.
SPECK = Rival("Biryukov et al.", 4_140, unhardened=False)

# Ascon's authenticated encryption of 1 KiB by protected_bi32_armv6_leveled, set to mask all of it:
# by shares, and at 2 shares by target. For those targets, C stands in for the assembly.
AEAD = {
    2: Rival("Ascon's designers", 213_817, unhardened=False),
    3: Rival("Ascon's designers", 410_549, unhardened=False),
}
SMALL_AEAD = {
    "cortex-m0plus": Rival("Ascon's designers", 446_822),
    "rv32": Rival("Ascon's designers", 461_710),
}

# Bronchain and Cassiers' pqm4_masked, its C built with -flto. The sponge is at 2 shares, for input
# and output that fit one block.
SPONGE = Rival("pqm4_masked", 99_188)
MLKEM = {
    ("to_message", 2): (Rival("pqm4_masked", 118_353),),
    ("to_message", 3): (Rival("pqm4_masked", 190_729),),
    ("noise", 2): (Rival("pqm4_masked", 85_912),),
}
"""By function and shares."""

# One Keccak-f[1600] of the first order, with no sponge around it.
KECCAK_F = Rival("mkm4", 71_958, unhardened=False)

# Four blocks of ChaCha20 that start and end as 2 shares. The adder is Jungk et al.'s, and the
# assembly was written for this comparison. Their own figure is about 60,600 a block.
CHACHA20 = Rival("Jungk et al.", 159_028)


class Peer(NamedTuple):
    """A kernel alone, in cycles a block."""

    name: str
    cycles: int
    """Modelled, unless its comment says otherwise."""
    on_board: int | None = None
    """As its authors measured it."""


# Schwabe and Stoffelen (2016): AES-128 at 2 shares on the Cortex-M4, without their RNG loop.
SCHWABE = Peer("Schwabe and Stoffelen", 5_292, on_board=5_288)

# Adomnicai and Peyrin's fixsliced AES-128 at 2 shares on the Cortex-M4, with two random bits.
ADOMNICAI = Peer("Adomnicai and Peyrin", 3_126, on_board=3_133)

# Grégoire, Papagiannopoulos, Schwabe and Stoffelen (2018): AES-128 on the Cortex-A8, by shares.
GREGOIRE = {
    4: Peer("Grégoire et al.", 10_624, on_board=12_385),
    8: Peer("Grégoire et al.", 20_202, on_board=23_616),
}

# Wang, Vadnala, Großschädl and Xu: AES-128 at 8 shares on the Cortex-A8, with their generator.
WANG = Peer("Wang et al.", 95_815, on_board=158_330)

# Journault and Standaert (2017), Table 1: AES-128 at 32 shares on a Cortex-M4. This is their
# measurement less 10 cycles for each random word, and not modelled.
JOURNAULT = Peer("Journault and Standaert", 1_810_710)

# Bitsliced ISW on two blocks of AES-128 with no refresh, written for this comparison and compiled
# for the Cortex-M4 by gcc 12.2 -O3, by shares.
PLAIN_C = {
    3: Peer("plain C", 15_508),
    4: Peer("plain C", 25_915),
    8: Peer("plain C", 96_423),
    16: Peer("plain C", 379_159),
}

# The protected code of Ascon's designers: 12 rounds on the Cortex-M4, by shares.
ASCON = {2: Peer("Ascon's designers", 3_757), 4: Peer("Ascon's designers", 12_590)}

# The C that the Tornado compiler makes of GIFT-128 at 4 shares, compiled like PLAIN_C.
TORNADO = Peer("Tornado", 196_576)


def model_error() -> Pieces:
    timed = [
        (SCHWABE, "M4", 2),
        (ADOMNICAI, "M4", 2),
        (GREGOIRE[4], "A8", 4),
        (GREGOIRE[8], "A8", 8),
        (WANG, "A8", 8),
    ]
    rows = [
        (
            peer.name,
            core,
            shares,
            peer.on_board,
            peer.cycles,
            100 * (peer.cycles / peer.on_board - 1),
        )
        for peer, core, shares in timed
    ]
    return {"model_error": table("AES by|Core|Shares|Their board|Modelled|Error, %", rows)}
