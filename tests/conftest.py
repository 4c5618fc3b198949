import os
import shutil
import signal

import pytest
from hypothesis import settings

from helpers.targets import applies
from helpers.tiers import mark_other_targets, mark_samples
from maskc.machine.emulator import toolchain
from maskc.options import CHOICES
from maskc.passes import regions
from maskc.passes.gates import simplify, widen
from maskc.passes.products import choose
from maskc.passes.shares import frame_slots, unrolling
from maskc.support.collector import collect_seldom

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
collect_seldom()  # as the command line does
# A shell starts background jobs with SIGINT ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=CHOICES["target"])
def target(request):
    return request.param


@pytest.fixture(params=["gcc", "zig"])
def each_toolchain(request, target):
    return _toolchain(request.param, target)


@pytest.fixture
def gcc(target):
    return _toolchain("gcc", target)


@pytest.fixture
def with_cpp(target):
    if target == "neon64" and not shutil.which("aarch64-linux-gnu-g++"):
        pytest.skip("aarch64-linux-gnu-g++ is not installed")


def _toolchain(name, target):
    found = getattr(toolchain, name)(target)
    if found is None:
        pytest.skip(f"{name} for {target} is not installed")
    return found


@pytest.fixture
def compact(monkeypatch):
    """Make small circuits take the paths of large ones: routines, share loops and moves."""
    for name in ("_INLINE_GADGETS", "_UNROLLED_SHARES", "_ALWAYS_INLINE", "_ALWAYS_UNROLLED"):
        monkeypatch.setattr(unrolling, name, 1)
    for name in ("_OUTER_LOOP", "_LOOP_BODY"):
        monkeypatch.setattr(regions, name, 1)
    monkeypatch.setattr(regions, "_OWN_ROUTINE", 6)
    monkeypatch.setattr(frame_slots, "_COPIES_WEIGHT", 0)


@pytest.fixture
def as_written(monkeypatch):
    """Keep each gate, so that a tiny circuit such as `x & ~x` can put later passes to the test."""
    monkeypatch.setattr(simplify._Simplifier, "run", lambda self: self._outline)
    monkeypatch.setattr(widen._Widener, "run", lambda self: self._outline)
    monkeypatch.setattr(choose, "fill_words", lambda program, *_: program)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if applies(item)]
    mark_samples(items)
    mark_other_targets(items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("MASKC_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[2]}"
    return report
