"""The mean and the variance of the centred product of every two samples, in one pass."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskc.leakage.statistics.moments import centre_of
from maskc.leakage.traces import Floats

_AT_A_TIME = 1024
"""Traces."""


class _Sums(NamedTuple):
    """With x for the row's sample and y for the column's."""

    x: Floats
    xy: Floats
    xxy: Floats
    xxyy: Floats


class Products:
    def __init__(self, length: int) -> None:
        self.count = 0
        self._centre = np.zeros(length)
        self._sums = _Sums(np.zeros(length), *np.zeros((3, length, length)))

    def add(self, samples: NDArray[Any]) -> None:
        """By sample and trace."""
        if not self.count and samples.size:
            self._centre = centre_of(samples)
        for start in range(0, samples.shape[1], _AT_A_TIME):
            x = samples[:, start : start + _AT_A_TIME] - self._centre[:, None]
            xx = x * x
            self._include(_Sums(x.sum(axis=1), x @ x.T, xx @ x.T, xx @ xx.T), x.shape[1])

    def merge(self, other: Products) -> None:
        if not self.count:
            self._centre = other._centre
        if other.count:
            self._include(other._about(other._centre - self._centre), other.count)

    def mean_and_variance(self) -> tuple[Floats, Floats]:
        central = self._about(-self._sums.x / self.count)
        mean = central.xy / self.count
        return mean, central.xxyy / self.count - mean**2

    def _include(self, sums: _Sums, count: int) -> None:
        self.count += count
        for total, more in zip(self._sums, sums, strict=True):
            total += more

    def _about(self, added: Floats) -> _Sums:
        """The sums of (x + a) and (y + b) in place of x and y."""
        sums, n = self._sums, self.count
        a, x, xx = added[:, None], sums.x[:, None], sums.xy.diagonal()[:, None]
        b, y = a.T, x.T
        xy = sums.xy + a * y + b * x + n * a * b
        # With only x moved so far.
        moved_xx = xx + 2 * a * x + n * a * a
        moved_xxy = sums.xxy + 2 * a * sums.xy + a * a * y
        moved_xxyy = sums.xxyy + 2 * a * sums.xxy.T + a * a * xx.T
        xxyy = moved_xxyy + 2 * b * moved_xxy + b * b * moved_xx
        return _Sums(sums.x + n * added, xy, moved_xxy + b * moved_xx, xxyy)
