"""What others' code takes, in cycles a block. docs/performance.md gives the sources."""

from typing import NamedTuple


class Peer(NamedTuple):
    name: str
    cycles: int


PLAIN_C = {3: 15_508, 4: 25_915, 8: 96_423, 16: 379_159}
CORTEX_M4 = {
    2: Peer("Schwabe and Stoffelen", 5_292),
    **{shares: Peer("plain C", cycles) for shares, cycles in PLAIN_C.items()},
}
"""AES-128, by share count."""

NEON = {
    "--scheme gpss --shares 4 --refresh every": Peer("Grégoire et al.", 10_624),
    "--scheme gpss --shares 4": Peer("Grégoire et al.", 10_624),
    "--scheme gpss --shares 4 --blocks 2": Peer("Grégoire et al.", 6_814),
    "--scheme gpss --shares 8 --refresh every": Peer("Grégoire et al.", 20_202),
    "--scheme gpss --shares 8": Peer("Grégoire et al.", 20_202),
}
"""AES-128, by the options that are set against them."""

_PACKED = "--scheme bdf --shares 32 --refresh every --harden none"
OTHERS = {
    ("aes128 --shares 8 --blocks 2 --harden none --optimize size", "encrypt"): CORTEX_M4[8],
    (f"aes128 {_PACKED}", "encrypt"): Peer("Journault and Standaert", 1_810_710),
    (f"fantomas_star {_PACKED}", "encrypt"): Peer("Journault and Standaert", 816_336),
    ("ascon --shares 2 --harden none", "p12"): Peer("Ascon's designers", 3_757),
    ("ascon --shares 4 --harden none", "p12"): Peer("Ascon's designers", 12_590),
    ("ascon --shares 8 --harden none", "p12"): Peer("Tornado", 125_506),
    ("gift128 --shares 4 --harden none", "encrypt"): Peer("Tornado", 196_576),
}
"""On the Cortex-M4, by the build and the export."""
