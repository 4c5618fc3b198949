"""Central moments of every sample, in one pass.

Powers are summed about a centre near the mean, and the sums are moved to another centre by the
binomial theorem, as in Schneider and Moradi (2015). So parts can be summed apart and merged.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskc.leakage.traces import Floats

_IN_CACHE = 1 << 14
"""Values that are worked on at a time."""


def centre_of(samples: NDArray[Any]) -> Floats:
    """By way of the first trace, so that the centre of a constant sample is exactly that."""
    first = samples[:, 0].astype(np.float64)
    centre: Floats = first + (samples[:, :1024] - first[:, None]).mean(axis=1)
    return centre


class Moments:
    def __init__(self, length: int, highest: int) -> None:
        """`highest` is even."""
        self.count = 0
        self._centre = np.zeros(length)
        self._sums = np.zeros((highest + 1, length))

    def add(self, samples: NDArray[Any]) -> None:
        """By sample and trace."""
        length, count = samples.shape
        if not count:
            return
        if not self.count:
            self._centre = centre_of(samples)
        self.count += count
        self._sums[0] += count
        rows = max(1, _IN_CACHE // count)
        for start in range(0, length, rows):
            part = slice(start, start + rows)
            centred = np.subtract(samples[part], self._centre[part, None], order="C")
            for power, total in enumerate(self._power_sums(centred), 1):
                self._sums[power, part] += total

    def _power_sums(self, centred: Floats) -> Iterator[Floats]:
        yield centred.sum(axis=1)
        power = centred
        for _ in range(len(self._sums) // 2 - 1):
            higher = power * centred
            yield np.vecdot(power, power)
            yield np.vecdot(power, higher)
            power = higher
        yield np.vecdot(power, power)

    def merge(self, other: Moments) -> None:
        if not self.count:
            self._centre = other._centre
        if other.count:
            self._sums += other._about(other._centre - self._centre)
            self.count += other.count

    @property
    def mean(self) -> Floats:
        mean: Floats = self._centre + self._sums[1] / self.count
        return mean

    def central(self) -> Floats:
        """By power and sample."""
        return self._about(-self._sums[1] / self.count) / self.count

    def _about(self, added: Floats) -> Floats:
        """The sums, had this been added to each centred value."""
        powers = np.vander(added, len(self._sums), increasing=True).T
        return np.array(
            [
                sum(comb(k, j) * self._sums[j] * powers[k - j] for j in range(k + 1))
                for k in range(len(self._sums))
            ]
        )
