"""Simulated traces: a tape's leakage on fresh inputs, with Gaussian noise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maskc.leakage.simulation.inputs import Inputs, Stimulus
from maskc.leakage.simulation.tape import Tape
from maskc.leakage.traces import FIXED, RANDOM, Batch, batch_size


@dataclass(frozen=True)
class SimulatedTraces:
    """They are drawn anew for each request, from the seed and the number of its first trace."""

    tape: Tape
    stimulus: Stimulus
    count: int
    window: range
    """The samples that the tape has. Those before it are never asked for."""
    noise: float
    """Its standard deviation."""
    seed: int

    @property
    def length(self) -> int:
        return self.window.stop

    @property
    def known_bits(self) -> int:
        return self.stimulus.register.bits

    def batches(self, traces: range, samples: range) -> Iterator[Batch]:
        first, size = self.window.start, batch_size(len(samples))
        player = self.tape.only(range(samples.start - first, samples.stop - first))
        for start in traces[::size]:
            count = min(size, traces.stop - start)
            fixed = (start + count) // 2 - start // 2
            generator = np.random.default_rng([self.seed, len(samples), start])
            values = generator.standard_normal((len(samples), count), np.float32)
            values *= self.noise
            known = player.play(Inputs(self.stimulus, generator, count, fixed), values)
            words = np.stack(known, axis=1).astype(known[0].dtype.newbyteorder("<"))
            bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            labels = np.repeat(np.array([FIXED, RANDOM], np.uint8), (fixed, count - fixed))
            yield Batch(values, labels, bits.T)
