"""Which cases apply to the small cores, which have no packed shares and few hardenings."""

import re

import pytest

from maskc.hardware.targets import TARGETS

SMALL_CORES = "cortex-m0plus", "rv32"
PACKED = "bdf", "gpss"

only_small = pytest.mark.parametrize("target", SMALL_CORES)


def hardenings_of(target, names):
    """Those of `names` that it has."""
    facts = TARGETS[target]
    has = {"precharge": facts.has_precharge, "strict": facts.has_strict}
    return [name for name in names if has.get(name, True)]


def applies(item):
    """Not if its parameters name what the target refuses, or if it is marked as not for it."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    if (target := given.get("target")) not in SMALL_CORES:
        return True
    refused = {*PACKED, *([] if TARGETS[target].has_precharge else ["precharge"])}
    excluded = any(target in (mark.args or SMALL_CORES) for mark in item.iter_markers("not_on"))
    return not excluded and refused.isdisjoint(re.findall(r"\w+", repr(given)))
