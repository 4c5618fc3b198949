"""The names and statuses of the checks, and the exceptions with which a check stops."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from maskc.security import storage

CHECKS = "safety", "function", "masking", "transitions", "ports", "claim"
SAFETY, FUNCTION, MASKING, TRANSITIONS, PORTS, CLAIM = CHECKS
IMAGE = "image"
"""The check that `--image` adds."""
CONSTANT_TIME, EXECUTION, SHARING = "constant time", "execution", "sharing"
"""Checks of code that maskc did not write."""
PASSED, UNFINISHED, FAILED = STATUSES = ("passed", "unfinished", "failed")
"""The statuses of a check, from best to worst."""

VALUE = "value"
"""Takes the place of a kind of storage, for a probe on a value and not on a transition."""
PLACES = {
    VALUE: "the value that it makes",
    storage.REGISTERS: "the register that it overwrites",
    storage.MEMORY: "the memory that it overwrites",
    storage.OPERANDS: "an operand latch",
    storage.RESULT: "the result latch",
    storage.LOAD_BUS: "the load bus",
    storage.STORE_BUS: "the store bus",
    storage.OPERAND_A: "the operand register A",
    storage.OPERAND_B: "the operand register B",
    storage.DATA_BUS: "the data bus that loads and stores share",
    storage.ALU_OUT: "the output of the ALU",
    storage.READ_PORTS: "a read port of the register file",
    storage.CROSS: "a glitch between the operands A and B",
    storage.WRITE_BACK: "the write-back to the registers",
    storage.SHIFTER: "the output of the shifter",
    storage.FLAGS: "the flags",
    storage.BRANCH_SHADOW: "the operands of the instruction behind the branch",
}
"""How a message names each kind of storage."""

Where = int
"""An instruction's address. The bits from `CALLER_SHIFT` up hold the address of the latest call."""
CALLER_SHIFT = 32


class Location(NamedTuple):
    file: str
    line: int
    instruction: str
    source: str | None
    """The line of the circuit, as far as the assembly's comments tell."""


class Objection(Exception):
    """A check has found a fault. The first of `places` is the instruction to blame."""

    status = FAILED

    def __init__(
        self, check: str, message: str, *places: Where, shares: Iterable[int] = ()
    ) -> None:
        super().__init__(message)
        self.check = check
        self.message = message
        self.places = places
        self.shares = tuple(sorted(set(shares)))


class Undecided(Objection):
    """A check has met code that it has no model of, or has run out of its work limit."""

    status = UNFINISHED


class Unrecognised(Objection):
    """Code is not made of its scheme's gadgets. That alone does not make it leak."""


class NotModelled(Exception):
    """An instruction, or a form of one, that the verifier does not know."""


def name_shares(shares: Iterable[int]) -> str:
    *rest, last = sorted(set(shares))
    return f"shares {', '.join(map(str, rest))} and {last}" if rest else f"share {last}"
