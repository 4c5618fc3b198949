"""When sums of rotated pool words are independent masks, against exhaustive counting.

A mask is a sum of p(x) m in GF(2)[x] / (x^w + 1). If w is a power of two, that ring is local, so
masks are uniform together exactly if they are independent with the rotations struck out. The judge
takes the rank bit by bit, which also serves shifts and other widths. Both must agree with a count.
"""

import random
from collections import Counter
from functools import reduce
from itertools import product
from operator import xor

import pytest

from maskc.ir.shares import ShareOp
from maskc.logic.bits import rotate_right
from maskc.logic.gf2 import Space
from maskc.security.proof.judge import Judge
from maskc.security.proof.steps import Symbols


def value(mask, pool, width):
    """A mask is a set of (pool word, rotation)."""
    return reduce(xor, (rotate_right(pool[word], by, width) for word, by in mask), 0)


def hide_by_count(masks, words, width):
    pools = product(range(1 << width), repeat=words)
    seen = Counter(tuple(value(mask, pool, width) for mask in masks) for pool in pools)
    return len(seen) == 1 << width * len(masks)


def hide_by_rule(masks):
    return not Space().extend(reduce(xor, (1 << word for word, _ in each), 0) for each in masks)


def symbolic(symbols, mask):
    terms = (symbols.compute(ShareOp.ROTATE, [symbols.pool_word(n)], by) for n, by in mask)
    return symbols.algebra.sum(terms)


def hide_by_judge(masks, width):
    symbols = Symbols(width)
    words = [symbols.algebra.plus(symbols.secret(), symbolic(symbols, each)) for each in masks]
    return not Judge(symbols.algebra).doubtful(words)


def random_masks(generator, count, words, width):
    terms = list(product(range(words), range(width)))
    return [set(generator.sample(terms, generator.randint(1, 4))) for _ in range(count)]


@pytest.mark.parametrize(("width", "words"), [(2, 4), (4, 3), (4, 2), (8, 1), (3, 3), (6, 1)])
def test_the_rule_holds_just_at_powers_of_two_and_the_judge_at_all_widths(width, words):
    generator, verdicts, rule_is_wrong = random.Random(width), Counter(), False
    for _ in range(60):
        masks = random_masks(generator, generator.randint(1, min(words, 3)), words, width)
        verdicts[truth := hide_by_count(masks, words, width)] += 1
        assert hide_by_judge(masks, width) == truth
        rule_is_wrong |= hide_by_rule(masks) != truth
    assert min(verdicts[True], verdicts[False]) >= 5
    assert rule_is_wrong == (width.bit_count() > 1)


@pytest.mark.parametrize("width", [2, 4])
def test_the_judge_passes_no_step_of_an_and_that_tells(width):
    """A mask that the rule counts as zero, such as m ^ ror(m), still tells of m."""
    generator, verdicts, words = random.Random(width), Counter(), 3 if width == 2 else 2
    for _ in range(150 if width == 2 else 25):
        masks = random_masks(generator, 3, words, width)
        pools = product(range(1 << width), repeat=words)
        cases = [[value(mask, pool, width) for mask in masks] for pool in pools]
        views = {
            frozenset(Counter(z ^ (a ^ x) & y ^ (a ^ x) & (b ^ y) for x, y, z in cases).items())
            for a, b in product(range(1 << width), repeat=2)
        }
        symbols = Symbols(width)
        algebra, (x, y, z) = symbols.algebra, (symbolic(symbols, each) for each in masks)
        a, b = (algebra.plus(symbols.secret(), mask) for mask in (x, y))
        passes = symbols.is_harmless(algebra.sum((z, algebra.times(a, y), algebra.times(a, b))))
        assert len(views) == 1 or not passes
        verdicts[passes] += 1
    assert verdicts[True] and verdicts[False]
