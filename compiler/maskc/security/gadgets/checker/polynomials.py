"""Polynomials over GF(2), and what the bias of a quadratic one depends on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import or_

from maskc.logic.gf2 import set_bits

Polynomial = frozenset[int]
"""A set of monomials, each a set of variables as a bit mask. The monomial 0 is the constant 1."""


def multiply(f: Iterable[int], g: Polynomial) -> Polynomial:
    result: set[int] = set()
    for left in f:
        for right in g:
            result ^= {left | right}
    return frozenset(result)


def variables(f: Polynomial) -> int:
    return reduce(or_, f, 0)


def multiplied_variables(monomials: Iterable[int]) -> int:
    return reduce(or_, (monomial for monomial in monomials if monomial.bit_count() > 1), 0)


def split(f: Polynomial, variable: int) -> tuple[Polynomial, Polynomial]:
    """A and C such that f = variable * A + C. The variable is a mask of one bit."""
    holding = {monomial for monomial in f if monomial & variable}
    return frozenset(monomial ^ variable for monomial in holding), f - holding


def substitute(f: Polynomial, variable: int, value: Polynomial) -> Polynomial:
    factor, rest = split(f, variable)
    return rest ^ multiply(factor, value)


def bias_support(f: Polynomial, randoms: int) -> int | None:
    """The variables on which the mean of (-1)^f over `randoms` depends; None if it is always zero.

    Summing over u in f = u * A + C leaves C where A = 0, and nothing elsewhere. A is affine, since
    f is quadratic, so that condition fixes one variable: a random one if it can, and else it is a
    condition on the others.
    """
    support = 0
    while present := variables(f) & randoms:
        condition, f = split(f, 1 << next(set_bits(present)))
        involved = variables(condition)
        if not involved:
            return None
        if not involved & randoms:
            support |= involved
        fixed = 1 << next(set_bits(involved & randoms or involved))
        f = substitute(f, fixed, condition - {fixed})
    return support | variables(f)
