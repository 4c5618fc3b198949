"""Code may hold values that it must not use, such as its caller's. They must hide nothing."""

import pytest

from helpers.mutants import AND, edit
from maskc.machine.architectures import AARCH64, LR
from maskc.machine.decoders import a64
from maskc.machine.objections import Objection, Undecided
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import LEFTOVER, SHARE, Graph
from maskc.machine.symbolic.memory import Memory


def before_return(target, code):
    edited = edit(AND, target)
    code = code.format(x=edited.slot("input x"))
    return edited.before(edited.find("clear the frame and the")[0] + 1, code)


@pytest.mark.parametrize("operands", ["r2, r1", "r1, r2"])
def test_a_share_compared_with_the_callers_register(operands):
    code = f"ldr r2, [sp, #52]; ldr r1, {{x}}; ldr r1, [r1]; cmp {operands}"
    before_return("cortex-m4", code).finding("masking", "flags that depend on a share")


@pytest.mark.parametrize("code", ["mov w20, w20", "str w20, [sp]; ldr w20, [sp]"])
def test_the_callers_register_cut_short(code):
    before_return("neon64", code).finding("safety", "does not give x20 back")


def test_what_a_gadget_has_left_signed_as_a_return_address():
    core = Core(Graph(128, 128), Memory(0x1000, 16), None, AARCH64)
    core.r[LR] = LEFTOVER
    with pytest.raises(Objection, match="signs a secret"):
        a64.decode("paciasp", [], 0)(core)


def test_a_load_of_the_shares_that_an_output_held_before():
    edited = edit(AND, "cortex-m4")
    code = f"ldr r1, {edited.slot('output o')}; ldr r2, [r1]; ldr r2, [r1, #4]"
    edited.before(edited.find(r"\.enough\d+:")[0] + 1, code)
    edited.finding("safety", "reads an output that it has not set")


def test_a_secret_byte_loaded_beside_the_callers():
    edited = edit(AND, "cortex-m4")
    [index, *_] = edited.find(r"sub\S* sp", function="x_encode")
    edited.before(index, "ldrb r12, [r1]; str r12, [r0]; strb r4, [r0, #1]; ldr r12, [r0]")
    edited.finding("ports", "reads an output that it has not set")


@pytest.mark.parametrize("offset", [0, 4])
def test_a_share_loaded_beside_unset_memory(offset):
    memory = Memory(0x1000, 4)
    memory.poke(0x800 + offset, 4, Graph(32, 32).leaf("x", SHARE))
    with pytest.raises(Undecided):
        memory.peek(0x800, 8)


@pytest.mark.parametrize(
    ("target", "code", "message", "status"),
    [
        ("cortex-m4", "ldrd r1, r2, [r0]; cmp r1, r2; cmp r0, #0", "into the flags", "failed"),
        ("neon", "vld1.64 {d0}, [r0]; vmov r12, s0", "out of a vector", "failed"),
        (
            "neon",
            "vld1.64 {d30}, [r0]; add r0, #16; vld1.64 {d31}, [r0]",
            "halves of a register",
            "unfinished",
        ),
    ],
)
def test_what_the_proof_of_a_pool_does_not_see(target, code, message, status):
    edited = edit(AND, target, scheme="pool")
    code = f"ldr r0, {edited.slot('input x')}; {code}"
    edited.before(edited.find("hand back the unread")[0] + 1, code)
    edited.finding("masking", message, status)
