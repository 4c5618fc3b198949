"""The hypothetical information, against oracles that share no method with it."""

import math
from decimal import Decimal, localcontext

import numpy as np
import pytest

from maskc.leakage.information import log_information

BOTH = pytest.mark.parametrize("packed", [False, True], ids=["separate", "packed"])


def information(shares, packed, snr):
    return math.exp(log_information(shares, packed, math.log(snr)))


def decimal_log_information(shares, snr):
    """The definition for packed shares, with enough digits for its cancellation."""
    with localcontext(prec=30 + shares * max(0, math.ceil(-math.log10(snr)))):
        amplitude, step = Decimal(snr).sqrt(), Decimal(1) / 4
        means = [amplitude * (shares - 2 * ones) for ones in range(shares + 1)]
        terms = [math.comb(shares, n) * (-mean * mean / 2).exp() for n, mean in enumerate(means)]
        factors = [(mean * step).exp() for mean in means]
        total = Decimal(0)
        for index in range(int((means[0] + 19) / step)):
            even, odd = sum(terms[::2]), sum(terms[1::2])
            gain = sum(density * (2 * density / (even + odd)).ln() for density in (even, odd))
            total += (2 if index else 1) * gain * (-((index * step) ** 2) / 2).exp()
            terms = [term * factor for term, factor in zip(terms, factors, strict=True)]
        return float((total * step / 2**shares).ln()) - math.log(math.tau**0.5 * math.log(2))


@pytest.mark.parametrize("shares", [1, 2, 3, 8, 16, 31, 32])
@pytest.mark.parametrize("total_snr", [1e-6, 0.05, 0.35, 1.9, 2.2, 7, 40])
def test_packed_shares_match_the_definition(shares, total_snr):
    snr = total_snr / shares
    found = log_information(shares, True, math.log(snr))
    assert found == pytest.approx(decimal_log_information(shares, snr), abs=1e-4)


@pytest.mark.parametrize("shares", [1, 2, 3])
@pytest.mark.parametrize("snr", [0.003, 0.2, 1, 3, 9])
def test_separate_shares_match_the_definition(shares, snr):
    step = 0.2
    leakage = np.arange(-10, 10, step)
    zero, one = (np.exp(-((leakage - sign * snr**0.5) ** 2) / 2) for sign in (1, -1))
    zero, one = zero / zero.sum(), one / one.sum()
    even, odd = zero, one
    for _ in range(shares - 1):
        even, odd = (
            (np.outer(even, zero) + np.outer(odd, one)).ravel() / 2,
            (np.outer(even, one) + np.outer(odd, zero)).ravel() / 2,
        )
    expected = even @ np.log2(2 * even / (even + odd))
    assert information(shares, False, snr) == pytest.approx(expected, rel=1e-4)


@BOTH
@pytest.mark.parametrize(("shares", "snr"), [(4, 2), (8, 4), (32, 5), (32, 10)])
def test_high_snr_matches_sampling(packed, shares, snr):
    random, count, amplitude = np.random.default_rng(shares), 40_000, snr**0.5
    signs = random.choice([1, -1], (count, shares))
    if packed:
        leakage = amplitude * signs.sum(axis=1) + random.normal(size=count)
        ones = np.arange(shares + 1)
        likelihood = np.exp(-((leakage[:, None] - amplitude * (shares - 2 * ones)) ** 2) / 2)
        likelihood *= [math.comb(shares, n) for n in ones]
        bias = likelihood @ (-1) ** ones / likelihood.sum(axis=1)
    else:
        leakage = amplitude * signs + random.normal(size=signs.shape)
        bias = np.tanh(amplitude * leakage).prod(axis=1)
    gains = np.log2(1 + signs.prod(axis=1) * bias)
    error = gains.std() / count**0.5
    assert information(shares, packed, snr) == pytest.approx(gains.mean(), abs=4 * error)


@BOTH
@pytest.mark.parametrize("snr", [1e-300, 1e-12, 1e-8, 1e-6])
def test_low_snr_follows_the_asymptote(packed, snr):
    for shares in range(1, 33):
        expected = shares * math.log(snr / (1 + snr * (shares if packed else 1)))
        expected += (math.lgamma(shares + 1) if packed else 0) - math.log(2 * math.log(2))
        assert log_information(shares, packed, math.log(snr)) == pytest.approx(expected, abs=1e-4)


@BOTH
def test_it_rises_with_the_snr_to_one_bit_and_falls_with_the_shares(packed):
    log_snrs = np.linspace(-30, 30, 2001)
    curves = np.array([log_information(shares, packed, log_snrs) for shares in range(1, 33)])
    assert curves.max() <= 0
    assert curves[:, -1] == pytest.approx(0, abs=1e-9)
    assert np.diff(curves, axis=1).min() > -1e-7
    assert np.diff(curves, axis=0).max() < 1e-7


def test_one_share_is_the_same_in_both_encodings():
    log_snrs = np.linspace(-25, 6, 500)
    separate, packed = (log_information(1, packed, log_snrs) for packed in (False, True))
    assert separate == pytest.approx(packed, abs=1e-5)
