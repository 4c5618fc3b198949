"""Share out the cases of a long test among `make test`, `make test-more` and `make test-all`."""

import re
from collections import defaultdict
from itertools import chain, zip_longest
from zlib import crc32

import pytest

_TARGET = re.compile(r"cortex-m4|cortex-m0plus|rv32|neon64|neon")


def in_sampling_order(names):
    """Shuffled, the same way on every run, and taking turns among the targets."""
    by_target = defaultdict(list)
    for name in sorted(names, key=lambda name: crc32(name.encode())):
        by_target[str(_TARGET.findall(name)[:1])].append(name)
    return [name for name in chain(*zip_longest(*by_target.values())) if name]


def mark_samples(items):
    tests = defaultdict(dict)
    for item in items:
        if item.get_closest_marker("sampled") and not item.get_closest_marker("slow"):
            tests[item.parent, item.originalname][item.name] = item
    for cases in tests.values():
        for rank, name in enumerate(in_sampling_order(cases)):
            counts = cases[name].get_closest_marker("sampled").kwargs
            if rank >= counts["quick"]:
                in_ci = rank < counts["quick"] + counts.get("more", len(cases))
                cases[name].add_marker(pytest.mark.thorough if in_ci else pytest.mark.slow)
