"""The ways in which `refill` may fail share one run of the wipe. That must hide no fault."""

import pytest

from helpers.bench import assert_verified, build
from helpers.mutants import AND, edit
from maskc.machine.objections import Undecided
from maskc.machine.symbolic.byte_memory import ByteMemory
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import SHARE, Graph
from maskc.machine.symbolic.memory import MemoryRegion
from maskc.machine.symbolic.merging import merged
from maskc.machine.symbolic.transitions import Transitions
from maskc.security.storage import LOAD_BUS
from maskc.verify.safety import refills


def after_failure(code):
    """Here r0 is the status of `refill`, or else the `next` that it has given."""
    edited = edit(AND, "cortex-m4")
    edited.lines = [line.replace(".n ", " ") for line in edited.lines]
    slots = {"end": edited.slot("random end"), "rng": edited.slot("rng")}
    return edited.before(edited.find(r"\.fail:")[0] + 1, code.format(**slots))


@pytest.mark.parametrize(
    "in_one_way",
    [
        "cmn r0, #1; bne 1f",
        "bpl 1f; cmn r0, #1; bne 1f",
        "ldr r1, {end}; cmp r1, #0xf0000000; bne 1f",
        "ldr r1, {rng}; ldr r1, [r1]; cmp r1, r0; bne 1f",
    ],
    ids=["register", "flags", "frame", "rng"],
)
def test_a_fault_that_the_first_way_does_not_show(in_one_way):
    edited = after_failure(f"{in_one_way}; mov r8, #1; b circuit_f.leave; 1:")
    edited.finding("safety", "does not zero 'o'")


def test_a_signed_address_that_differs_between_the_ways():
    edited = edit(AND, "neon64")
    saved = "[sp, #168]"  # where the prologue has put x30
    edited.before(edited.find("hint #25")[0] + 1, "mov x9, x30")
    forged = "cmn w0, #1; b.ne 1f; mov x30, #0; hint #25; 1: mov x9, x30"
    edited.before(edited.find("blr x3")[0] + 1, f"ldr x30, {saved}; {forged}")
    edited.before(edited.find(r"\.fail:")[0] + 1, f"str x9, {saved}")
    edited.finding("safety", "authenticates an address")


def test_a_failure_that_moves_next():
    after_failure("ldr r1, {rng}; str r0, [r1]").finding("safety", "moves `next`")


def test_a_failure_may_use_what_differs_between_the_ways():
    assert after_failure("cmp r0, #1; beq 1f; nop; 1:").verify().passed


@pytest.mark.parametrize(
    "change",
    [
        lambda core, share: core.set(0, share),
        lambda core, share: core.transitions.latch(LOAD_BUS, 0, (share,)),
        lambda core, share: core.memory.poke(0x800, 4, share),
        lambda core, share: core.memory.poke(0x804, 4, share),
        lambda core, _: core.memory.store(0x100, 1, 0, 0),
    ],
    ids=["register", "latch", "cell", "new cell", "byte of an object"],
)
def test_paths_that_cannot_be_merged(change):
    graph = Graph(32, 32)
    first = Core(graph, ByteMemory(graph, 0x1000), Transitions(graph, [LOAD_BUS]))
    first.memory.add_output(MemoryRegion(0x100, 0x110, "an output", writable=True))
    first.memory.poke(0x800, 4, 0)
    second = first.fork()
    assert merged(first, second).r == first.r
    change(second, graph.leaf("x", SHARE))
    for pair in ((first, second), (second, first)):
        with pytest.raises(Undecided):
            merged(*pair)


def test_emitted_code_needs_only_one_wipe_for_all_ways(target, monkeypatch):
    starts, finish = set(), refills._StreamCall._finish_failure

    def noted(call, core, address):
        starts.add(address in call._program.image.locals.values())
        finish(call, core, address)

    monkeypatch.setattr(refills._StreamCall, "_finish_failure", noted)
    assert_verified(build(AND, target=target))
    assert starts == {True}
