"""Share out the cases of a long test among `make test`, `make test-more` and `make test-all`."""

import re
from collections import defaultdict
from itertools import chain, zip_longest
from zlib import crc32

import pytest

from helpers.targets import SMALL_CORES

_TARGET = re.compile(r"cortex-m4|cortex-m0plus|rv32|neon64|neon")


def in_sampling_order(names):
    """Shuffled, the same way on every run, and taking turns among the targets."""
    by_target = defaultdict(list)
    for name in sorted(names, key=lambda name: crc32(name.encode())):
        by_target[str(_TARGET.findall(name)[:1])].append(name)
    return [name for name in chain(*zip_longest(*by_target.values())) if name]


def mark_samples(items):
    """Where a test also runs on other targets, the small cores take none of their places. They
    get one thorough case, or as many quick and thorough ones as `small=(quick, more)` says."""
    tests = defaultdict(dict)
    for item in items:
        if item.get_closest_marker("sampled") and not item.get_closest_marker("slow"):
            tests[item.parent, item.originalname][item.name] = item
    for cases in tests.values():
        counts = next(iter(cases.values())).get_closest_marker("sampled").kwargs
        quick, more = counts.get("quick", len(cases)), counts.get("more", len(cases))
        small = {name: item for name, item in cases.items() if _is_on_a_small_core(name)}
        if len(small) < len(cases):
            _mark(small, *counts.get("small", (0, min(1, quick + more))))
            cases = {name: item for name, item in cases.items() if name not in small}
        _mark(cases, quick, more)


def mark_other_targets(items):
    """Under `quick_on`, the cases for other targets are thorough."""
    for item in items:
        if mark := item.get_closest_marker("quick_on"):
            targets = _TARGET.findall(item.name.partition("[")[2])
            if targets and targets[0] not in mark.args:
                item.add_marker(pytest.mark.thorough)


def _is_on_a_small_core(name):
    return any(target in SMALL_CORES for target in _TARGET.findall(name)[:1])


def _mark(cases, quick, more):
    for rank, name in enumerate(in_sampling_order(cases)):
        if rank >= quick:
            in_ci = rank < quick + more
            cases[name].add_marker(pytest.mark.thorough if in_ci else pytest.mark.slow)
