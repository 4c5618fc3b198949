"""Keep Python's garbage collector from taking much time."""

import gc

_ALLOCATIONS = 2_000_000


def collect_seldom() -> None:
    """maskc makes millions of tuples and hardly a cycle, so most collections would find nothing."""
    gc.set_threshold(_ALLOCATIONS)
