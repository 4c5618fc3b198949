"""Figures of others' code. That code is not here, so they are recorded.

A modelled figure comes from applying the rules of maskc's timing models to the peer's machine code.
"""

from typing import NamedTuple

from benchmarks.tables import Pieces, table

RANDOM_COST = 20
"""The cycles that the cost of a `Rival` has for each random word."""


class Rival(NamedTuple):
    """A whole job of AES-128 on the Cortex-M4."""

    name: str
    cost: int
    """Modelled cycles, with those for its random words."""
    unhardened: bool = True


# ANSSI's SecAESSTM32 is unrolled here, and takes new masks for the block. The masked table is
# CENSUS's. Adomnicai and Peyrin always compute two blocks. The C is two-block fixsliced ISW whose
# order of XORs is pinned, written for this comparison and built by gcc 12.2: only its kernel
# counts.
_TWO_RANDOM_BITS = Rival("Adomnicai and Peyrin", 6_272)
BLOCK = {
    2: (_TWO_RANDOM_BITS, Rival("masked table", 7_226), Rival("ANSSI", 22_279, unhardened=False)),
    3: (Rival("C kernel", 55_558),),
    4: (Rival("C kernel", 98_550),),
}
"""By shares."""
TWO_BLOCKS = (_TWO_RANDOM_BITS, Rival("C kernel", 21_840))
SMALL_CORES = {("cortex-m0plus", 2): 29_426, ("rv32", 2): 27_746, ("rv32", 4): 127_154}
"""The same C kernel, by target and shares."""
KEY_SETUP = (Rival("ANSSI", 6_711, unhardened=False),)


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

# Bronchain and Cassiers' pqm4_masked, its C built with -flto: the cost, by function and shares.
MLKEM = {("to_message", 2): 118_353, ("to_message", 3): 190_729, ("noise", 2): 85_912}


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
