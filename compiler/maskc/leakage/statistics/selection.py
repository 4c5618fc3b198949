"""A part of a set of traces, for the estimates that need not see all."""

from __future__ import annotations

from collections.abc import Iterator

from maskc.leakage.traces import Batch, Traces

_STRIPES = 16


def some_batches(traces: Traces, most: int, samples: range) -> Iterator[Batch]:
    """From all over the set, since a file may hold one class after the other."""
    if traces.count <= most:
        yield from traces.batches(range(traces.count), samples)
        return
    for stripe in range(_STRIPES):
        start = stripe * traces.count // _STRIPES
        yield from traces.batches(range(start, start + most // _STRIPES), samples)
