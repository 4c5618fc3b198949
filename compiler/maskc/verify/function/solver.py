"""Ask z3 about forms that the normal forms alone do not show to be zero."""

from __future__ import annotations

from functools import reduce
from operator import or_

import z3

from maskc.logic.gf2 import set_bits
from maskc.support.budget import BudgetExhaustedError
from maskc.verify.function.algebra import Algebra

_STEPS = 20_000_000
"""z3's resource limit, which does not depend on the machine."""
_MOST_TERMS = 200_000


def find_nonzero(forms: list[int], algebra: Algebra) -> int | None:
    """An input that makes some form 1, as a mask of its variables. None if there is none."""
    context = z3.Context()
    needed = reduce(or_, forms)
    terms = sum(form.bit_count() for form in forms)
    products = []
    for variable in reversed(algebra.products):
        if needed >> variable & 1 and terms <= _MOST_TERMS:
            a, b = algebra.factors(variable)
            products.append((variable, (a, b)))
            needed |= a | b
            terms += a.bit_count() + b.bit_count()
    if terms > _MOST_TERMS:
        raise BudgetExhaustedError
    inputs = set(set_bits(needed)) - {0, *(variable for variable, _ in products)}
    values = {variable: z3.Bool(f"v{variable}", context) for variable in sorted(inputs)}
    values[0] = z3.BoolVal(True, context)

    def total(form: int) -> z3.BoolRef:
        # From the earliest variable on, so that forms share the sums that they begin with.
        return reduce(z3.Xor, [values[variable] for variable in set_bits(form)][::-1])

    for variable, (a, b) in reversed(products):
        values[variable] = z3.And(total(a), total(b))
    solver = z3.SolverFor("QF_FD", ctx=context)
    solver.set(rlimit=_STEPS, ctrl_c=False)  # z3 would swallow it, and give up
    solver.add(z3.Or([total(form) for form in forms]))
    if (answer := solver.check()) == z3.unknown:
        raise BudgetExhaustedError
    if answer == z3.unsat:
        return None
    model = solver.model()
    return sum(1 << variable for variable in inputs if z3.is_true(model.eval(values[variable])))
