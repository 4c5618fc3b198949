"""Which gadgets a scheme uses under each refresh policy, and what that pairing may claim.

To add a scheme, give it a row in `SCHEMES` here, and in `CHOICES` and `SHARE_COUNTS` of options.py.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from maskc.hardware.registers import Register
from maskc.ir.circuit import Circuit, Export
from maskc.ir.words import WordOp, WordProgram
from maskc.options import SHARE_COUNTS, Options, usual_scheme
from maskc.security.gadgets import evidence
from maskc.security.gadgets.catalogue import BILINEAR, GADGETS, Gadget
from maskc.security.gadgets.cells import has_cells
from maskc.security.gadgets.checker.properties import PROPERTIES
from maskc.security.gadgets.netlist import netlist
from maskc.security.gadgets.transition_probes import TransitionProbes, probes_of
from maskc.support.errors import CheckError, MaskcError

UNNEEDED = "unneeded"
"""The policy of schemes whose gadgets compose as they are."""
ISOLATED = "isolated"
"""That of `pool`. Only ports and exports in large fields have gadgets, and each such export is set
apart by refreshes."""


@dataclass(frozen=True)
class Scheme:
    product: str
    """A gadget's name, in which {d} stands for the share count."""
    refresh: str = "isw-refresh"
    tight_product: str | None = None
    composes_by: str | None = None
    """A property of the product that makes any circuit of it secure, with no refresh."""
    policies: tuple[str, ...] = ("tight", "typed", "every")
    """The refresh policies, cheapest first. Each is offered where its conditions hold."""
    unproved_design: str | None = None
    """A policy that is offered because it was published, though no rule covers it."""


SCHEMES = {
    "isw": Scheme("isw"),
    "pini": Scheme("pini", composes_by="pini"),
    "bbp": Scheme("bbp", policies=("typed",)),
    "bcpz": Scheme("bcpz"),
    "ti": Scheme("ti", composes_by="paired_pini"),
    "bdf": Scheme("bdf", "bdf-refresh", unproved_design="every"),
    "gpss": Scheme("g{d}", "gpss-refresh", tight_product="g{d}f"),
    "pool": Scheme("isw", policies=(ISOLATED,)),
}

_CONDITIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "every": (("sni",), ("sni",)),
    "typed": (("ni",), ("sni",)),
    "tight": (("ni", "free_sni"), ("ni", "free_sni")),
    ISOLATED: (("sni",), ("sni",)),
}
"""The properties that each policy needs of the product gadget, and of the refresh gadget."""


SUMMED_SHARES = 3
"""So many shares are revealed by just adding them up. Any sum of them is then the revealed value,
one share, or both together, so a probe on it is a probe on one share."""


@dataclass(frozen=True)
class Design:
    """A scheme at one share count under one refresh policy, with the claim that follows."""

    shares: int
    policy: str
    product: Gadget
    refresh: Gadget
    order: int = 0
    basis: str = "none"
    product_is_sni: bool = False
    of_product: tuple[str, ...] = ("ni",)
    of_refresh: tuple[str, ...] = ("sni",)
    """The properties of the two gadgets that the claim rests on."""
    register: Register = field(default_factory=Register)
    bilinear: bool = False
    """Whether the gadget for bilinear maps is used too."""
    reveals: bool = False
    residues: bool = False

    def with_bilinear(self) -> Design | None:
        """The design with that gadget, if it has all that the claim asks of the AND."""
        if self.product is not GADGETS["isw"] or self.policy not in ("tight", "typed", ISOLATED):
            return None
        bases = [evidence.basis(BILINEAR, self.shares, wanted) for wanted in self.of_product]
        if None in bases or not has_cells(netlist(BILINEAR, self.shares)):
            return None
        basis = max((self.basis, *filter(None, bases)), key=evidence.BASES.index)
        return replace(self, bilinear=True, basis=basis)

    def with_reveals(self) -> Design:
        """The design for a circuit that reveals. All shares that a refresh gives then follow from
        the value and from as many shares as there are probes (Coron and Spignoli 2021)."""
        if self.policy == "none":
            return self
        wanted = "ni", "free_sni"  # which makes a gadget of one operand SNI and PINI too
        bases = [evidence.basis(self.refresh, self.shares, each) for each in wanted]
        if None in bases:
            raise CheckError(f"'{self.refresh.name}' is not free SNI, so nothing can be revealed")
        basis = max((self.basis, *filter(None, bases)), key=evidence.BASES.index)
        return replace(self, of_refresh=wanted, basis=basis, reveals=True)

    def for_circuit(self, circuit: Circuit) -> Design:
        chosen = self.with_reveals() if circuit.reveals else self
        if not circuit.has_residues or self.shares == 1:
            return chosen
        if self.product is not GADGETS["pini"] or self.policy not in (UNNEEDED, "none"):
            message = "mod<Q> needs the scheme pini, with no refresh policy"
            raise MaskcError(message, "leave out --scheme and --refresh")
        basis = evidence.CHECKED if self.order else self.basis
        return replace(chosen, basis=basis, residues=True)

    @property
    def sums_reveals(self) -> bool:
        """Whether it reveals, and does so with no refresh."""
        return self.reveals and self.shares == SUMMED_SHARES

    @property
    def is_pooled(self) -> bool:
        return self.policy == ISOLATED

    def pools(self, export: Export) -> bool:
        """The proof of a pool cannot follow the long sums of a product in a large field."""
        return self.is_pooled and not export.has_large_fields

    @property
    def packed(self) -> bool:
        return self.product.packed

    @property
    def registers(self) -> int:
        """The registers that the shares of one word take."""
        return 1 if self.packed else self.shares

    def transition_probes(self, gadget: Gadget) -> TransitionProbes:
        properties = self.of_product if gadget is self.product else self.of_refresh
        return probes_of(gadget, self.shares, properties)


def applied_design(options: Options, program: WordProgram) -> Design:
    chosen = design(options.scheme, options.shares, program.refreshing.policy)
    if any(function.count(WordOp.BILINEAR) for function in program.functions.values()):
        if not (bilinear := chosen.with_bilinear()):
            raise CheckError("the gadget for bilinear maps is not sound in this design")
        chosen = bilinear
    return replace(chosen.for_circuit(program.circuit), register=program.geometry.register)


def preferred_design(options: Options) -> Design:
    """The design to plan with, before the refresh pass has settled the policy."""
    return candidates(usual_scheme(options.scheme), options.shares, options.refresh)[0]


def candidates(scheme: str, shares: int, policy: str) -> list[Design]:
    """The sound designs that `--refresh` allows, in order of preference where costs are equal."""
    if policy != "auto" or SCHEMES[scheme].composes_by:
        return [design(scheme, shares, UNNEEDED if policy == "auto" else policy)]
    designs = []
    for other in SCHEMES[scheme].policies:
        with suppress(MaskcError):
            designs.append(design(scheme, shares, other))
    return designs or [design(scheme, shares, "typed")]  # which raises, and gives the reason


@cache
def design(name: str, shares: int, policy: str) -> Design:
    """Look up a design. Raises a `MaskcError` if the policy is not sound for the scheme."""
    scheme = SCHEMES[name]
    if (policy == ISOLATED) != (ISOLATED in scheme.policies):
        message = f"--refresh {policy} is not for --scheme {name}"
        raise MaskcError(message, "leave the choice to --refresh auto")
    chosen = scheme.tight_product if policy == "tight" else None
    product, refresh = GADGETS[(chosen or scheme.product).format(d=shares)], GADGETS[scheme.refresh]
    if policy == "none" or shares == 1:
        return Design(shares, "none", product, refresh)
    of_product: tuple[str, ...]
    of_refresh: tuple[str, ...]
    if scheme.composes_by:
        of_product, of_refresh = (scheme.composes_by,), ("pini",)
    else:
        of_product, of_refresh = _CONDITIONS[policy]
    # From the property that the claim rests on: a probe in such a gadget sees two share indices.
    order = (shares - 1) // 2 if "paired_pini" in of_product else shares - 1
    if policy == scheme.unproved_design:
        return Design(shares, policy, product, refresh, order, evidence.CONJECTURED)
    # The typed rule needs far fewer refreshes for an SNI product, and then relies on that.
    is_sni = "every" in scheme.policies and evidence.basis(product, shares, "sni") is not None
    if policy == ISOLATED:
        return Design(shares, policy, product, refresh, order, evidence.CHECKED, True, of_product)
    if scheme.composes_by:  # a policy is obeyed as for isw, and the claim does not rest on it
        is_sni = True
    elif policy == "typed" and is_sni:
        of_product = ("sni",)
    conditions = [(product, p) for p in of_product] + [(refresh, p) for p in of_refresh]
    bases = []
    for gadget, wanted in conditions:
        if (basis := evidence.basis(gadget, shares, wanted)) is None:
            refuted = evidence.verdict(gadget, shares, wanted) is False
            lacks = "is not" if refuted else "has no proof or recorded check of being"
            reason = (
                f"it needs {PROPERTIES[wanted]} gadgets, and at {shares} shares "
                f"'{gadget.name}' {lacks} {PROPERTIES[wanted]}"
            )
            raise _refusal(name, policy, reason)
        bases.append(basis)
    if policy not in (*scheme.policies, UNNEEDED):
        reason = f"beyond {shares} shares its AND is only NI, and at {shares} it is that of isw"
        raise _refusal(name, policy, reason)
    weakest = max(bases, key=evidence.BASES.index)
    return Design(shares, policy, product, refresh, order, weakest, is_sni, of_product, of_refresh)


def sound_designs() -> Iterator[Design]:
    for scheme, counts in SHARE_COUNTS.items():
        policies = [*_CONDITIONS, *[UNNEEDED] * bool(SCHEMES[scheme].composes_by)]
        for shares, policy in itertools.product(counts, policies):
            with suppress(MaskcError):
                yield design(scheme, shares, policy)


def _refusal(scheme: str, policy: str, reason: str) -> MaskcError:
    message = f"--refresh {policy} is not sound for --scheme {scheme}: {reason}"
    if policy == "typed":  # it asks the least of the gadgets
        return MaskcError(message, "use another scheme or share count")
    return MaskcError(message, "use --refresh typed, or leave the choice to --refresh auto")
