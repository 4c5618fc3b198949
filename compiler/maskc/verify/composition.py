"""Check that a word program's gadgets compose, under the policy that it claims."""

from __future__ import annotations

from collections import Counter

from maskc.errors import CheckError
from maskc.ir.words import WordFunction, WordOp, WordProgram
from maskc.verify.budget import Budget
from maskc.verify.flatten import flatten
from maskc.verify.tight import TightRule

WORK_LIMIT = 30_000_000
"""For one run of the tight analysis: of the order of ten seconds, and under a gigabyte."""


def check_composition(program: WordProgram) -> None:
    if program.refreshing.policy == "every":
        for function in program.functions.values():
            _check_every_product_refreshed(function)
    elif program.refreshing.policy == "tight":
        # Refresh outputs add variables, so this run may cost more than the one that placed them.
        budget = Budget(8 * WORK_LIMIT)
        for attack in TightRule(flatten(program, budget).products, budget).attacks():
            raise CheckError(f"a probing attack remains on {', '.join(map(str, attack))}")


def _check_every_product_refreshed(function: WordFunction) -> None:
    uses = Counter(operand for word in function.words for operand in word.operands)
    uses.update(word for port in function.outputs.values() for word in port)
    for word in function.words:
        if word.op is WordOp.PRODUCT and not any(
            function.words[operand].op is WordOp.REFRESH and uses[operand] == 1
            for operand in word.operands
        ):
            raise CheckError(f"the AND at {word.span} has no refresh of its own")
