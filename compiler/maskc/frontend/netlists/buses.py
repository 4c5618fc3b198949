"""Ports from formats that declare single wires."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from maskc.frontend.netlists.netlist import Bus
from maskc.ir.source import Span

_INDEX = re.compile(r"(.+)[\[(<][0-9]+[\])>]")


def before_index(wire: str) -> str:
    """`x` for `x[3]`."""
    found = _INDEX.fullmatch(wire)
    return found[1] if found else wire


def before_number(wire: str) -> str:
    """`x` for `x3` and `x_3` too."""
    if (name := before_index(wire)) != wire or not wire[-1].isdigit():
        return name
    return wire.rstrip("0123456789").removesuffix("_")


def gather(wires: Iterable[tuple[str, Span]], port_of: Callable[[str], str]) -> list[Bus]:
    found: dict[str, tuple[list[str], Span]] = {}
    for wire, span in wires:
        found.setdefault(port_of(wire), ([], span))[0].append(wire)
    return [Bus(name, members, span) for name, (members, span) in found.items()]
