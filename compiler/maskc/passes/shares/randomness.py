"""Place the checks that enough random words are left. A refill can happen only there."""

from __future__ import annotations

from dataclasses import replace

from maskc.hardware.registers import WORD_BYTES, Register
from maskc.ir.shares import Body, Call, Loop, Randomness, Reserve, Routine, Statement, may_retry

_REQUEST_REGISTERS = 512


def request_words(register: Register) -> int:
    """The most that is asked for at once, unless one gadget needs more: 2 KiB or 8 KiB."""
    return _REQUEST_REGISTERS * register.alignment // WORD_BYTES


def _has_parts(statement: Statement) -> bool:
    """Whether a refill can go inside. In a gadget's call it would clear the pointer arguments."""
    return isinstance(statement, Loop) or (isinstance(statement, Call) and not statement.pointers)


class Reserver:
    """Inserts `Reserve` statements. A routine that several functions call stays one object."""

    def __init__(self, most_words: int) -> None:
        self._most = most_words
        self._routines: dict[Routine, Routine] = {}

    def reserve(self, body: Body) -> Body:
        """One check covers as many statements as it can, and never asks for a word too many."""
        result: list[Statement] = []
        check, covered = 0, 0
        for statement in body:
            words = statement.random_words
            if words and _has_parts(statement) and (words > self._most or may_retry((statement,))):
                statement, covered = self._inside(statement), 0
            elif words:
                if not covered or covered + words > self._most:
                    check, covered = len(result), 0
                    result.append(Reserve(0))
                covered += words
                result[check] = Reserve(covered)
            result.append(statement)
        return tuple(result)

    def _inside(self, statement: Statement) -> Statement:
        if isinstance(statement, Loop):
            return replace(statement, body=self.reserve(statement.body))
        assert isinstance(statement, Call)
        routine = statement.routine
        if routine not in self._routines:
            self._routines[routine] = replace(routine, body=self.reserve(routine.body))
        return replace(statement, routine=self._routines[routine])


def stream_if_drawn(body: Body) -> Randomness:
    """Code that needs no word leaves its `maskc_rng` alone, which may then be NULL."""
    draws = any(statement.random_words for statement in body)
    return Randomness.STREAM if draws else Randomness.NONE
