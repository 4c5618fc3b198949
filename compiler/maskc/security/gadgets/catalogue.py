"""Every gadget by name. To add one, write it, give it a row here, and run `make verdicts`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from maskc.options import MAX_SHARES, POWERS_OF_TWO
from maskc.security.gadgets import counterexamples, packed, separate

ANY = range(1, MAX_SHARES + 1)
_TWO_OR_MORE = range(2, MAX_SHARES + 1)


@dataclass(frozen=True, eq=False)
class Gadget:
    name: str
    summary: str
    define: Callable[..., Any]
    """Its definition. It takes packed words, or else lists of shares and then a `Supply`."""
    shares: Sequence[int]
    operands: int = 2
    packed: bool = False
    pairwise: bool = False
    """Whether it can run in tiles: it resumes from `supply.sums`, and only visits pairs of shares.
    """
    proved: tuple[str, ...] = ()
    """Properties with a published proof for every share count. `proofs.json` pins the wires."""
    conjectured: tuple[str, ...] = ()
    """Properties that are believed to hold beyond the share counts that have been checked."""


_packed = partial(Gadget, packed=True)


def _in_place(name: str, summary: str, offsets: Any, shares: Sequence[int]) -> Gadget:
    return _packed(
        name, summary, partial(counterexamples.refresh_in_place, offsets=offsets), shares, 1
    )


_ALL = ("ni", "sni", "free_sni")

# fmt: off
GADGETS = {gadget.name: gadget for gadget in (
    Gadget("isw", "Ishai-Sahai-Wagner AND", separate.isw_and, ANY, pairwise=True, proved=_ALL),
    Gadget("bilinear", "any bilinear map, with random words for its results", separate.bilinear,
           _TWO_OR_MORE),
    Gadget("pini", "PINI1 AND of Cassiers and Standaert", separate.pini_and, ANY,
           pairwise=True, proved=("pini",)),
    Gadget("bbp", "AND of Belaid et al., with about half the randomness", separate.bbp_and, ANY,
           proved=("ni",)),
    Gadget("bcpz", "AND of Battistello et al., against horizontal attacks", separate.bcpz_and,
           POWERS_OF_TWO, proved=("ni", "sni")),
    Gadget("ti", "threshold AND", separate.ti_and, (3, 5)),
    _packed("bdf", "parallel AND of Barthe et al.", packed.bdf_and, _TWO_OR_MORE,
            conjectured=("ni",)),
    _packed("g4", "AND of Gregoire et al.", packed.gpss_and, (4,)),
    _packed("g8", "AND of Gregoire et al.", packed.gpss_and, (8,)),
    _packed("g4f", "g4, changed for the tight rule", packed.gpss_free_and, (4,)),
    _packed("g8f", "g8, changed for the tight rule", packed.gpss_free_and, (8,)),
    # A gadget with one input that is SNI is PINI too (Cassiers and Standaert 2020).
    Gadget("isw-refresh", "refresh of every pair of shares", separate.isw_refresh, ANY, 1,
           pairwise=True, proved=(*_ALL, "pini")),
    _packed("bdf-refresh", "rotation refresh, mask first", packed.bdf_refresh, _TWO_OR_MORE, 1,
            conjectured=_ALL),
    _packed("gpss-refresh", "the same with offsets 1 and 2", packed.gpss_refresh, (4, 8), 1),

    _packed("bdf-r", "bdf and one more rotation refresh", packed.bdf_refreshed_and, _TWO_OR_MORE),
    Gadget("bbp-small", "cheaper special cases of bbp", counterexamples.bbp_small_and, (3, 4)),
    Gadget("refresh-isw", "isw on a refreshed operand", counterexamples.refresh_then_isw_and, ANY),
    Gadget("ring", "threshold-style AND that never exceeds order 2", counterexamples.ring_and,
           _TWO_OR_MORE),
    _in_place("bdf-refresh-in-place", "bdf-refresh, summed onto the shares", packed.bdf_offsets,
              _TWO_OR_MORE),
    _in_place("gpss-refresh-in-place", "gpss-refresh, summed onto the shares", packed.gpss_offsets,
              (4, 8)),
    _in_place("bdf-refresh-short", "flawed: bdf-refresh-in-place with one random word fewer",
              lambda shares: packed.bdf_offsets(shares)[1:], range(5, MAX_SHARES + 1)),
    Gadget("linear-refresh", "flawed: the refresh of Rivain and Prouff",
           counterexamples.linear_refresh, ANY, 1),
    _packed("g8bad", "flawed: the trick of g4 at 8 shares", packed.bdf_broadcast_and, (8,)),
    _packed("bdf-reversed", "flawed: bdf with its random words turned the other way",
            partial(packed.bdf_and, direction=-1), _TWO_OR_MORE),
    Gadget("bbp-printed", "flawed: bbp as listed by Goudarzi et al.",
           counterexamples.bbp_printed_and, _TWO_OR_MORE[::2]),
)}
# fmt: on

BILINEAR = GADGETS["bilinear"]
SECH = Gadget("sech", "x * g(x) in a field", separate.sech, ANY, 1, proved=("ni", "sni"))
"""SecH is proved by Barthe et al. (2016). It is not in `GADGETS`, since the checker cannot judge a
gadget that applies a linear map."""
