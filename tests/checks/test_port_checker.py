"""The compiler's own test of the functions of ports must reject broken ones."""

from dataclasses import replace

import pytest

import maskc
from helpers.bench import after, build
from maskc.checks.ports import check_ports
from maskc.ir.shares import Block, Call, Loop, Place, ShareOp
from maskc.passes.ports import functions, sharing
from maskc.security.schemes import applied_design

SOURCE = "export fn f(secret x: u8[4]) -> (y: u8) { y = x[0] & x[1] & x[2] & x[3]; }"
OPTIONS = {"blocks": 4, "scheme": "isw"}


def with_steps(body, change):
    """Apply a function to every step, in routines too."""

    def in_routine(routine):
        other = routine.if_misaligned and in_routine(routine.if_misaligned)
        return replace(routine, body=with_steps(routine.body, change), if_misaligned=other)

    def in_statement(statement):
        if isinstance(statement, Block):
            return replace(statement, steps=tuple(map(change, statement.steps)))
        if isinstance(statement, Loop):
            return replace(statement, body=with_steps(statement.body, change))
        if isinstance(statement, Call):
            return replace(statement, routine=in_routine(statement.routine))
        return statement

    return tuple(map(in_statement, body))


def rejects(name, change_body, message):
    program, options = after("ports", SOURCE, **OPTIONS), maskc.Options(**OPTIONS)
    check_ports(program, options)
    function = program.functions[f"x_{name}"]
    changed = {function.name: replace(function, body=change_body(function.body))}
    with pytest.raises(maskc.CheckError, match=message):
        check_ports(replace(program, functions=program.functions | changed), options)


def turned(step):
    return step._replace(value=step.value + 1) if step.op is ShareOp.ROTATE else step


def other_byte(step):
    is_byte = step.place and step.place.unaligned and step.place.offset < 2
    return (
        step._replace(place=step.place._replace(offset=1 - step.place.offset)) if is_byte else step
    )


def bytes_as_words(step):
    is_byte = step.place and step.place.unaligned
    return step._replace(place=step.place._replace(unaligned=0)) if is_byte else step


@pytest.mark.parametrize("name", ["encode", "decode", "from_shares", "to_shares"])
@pytest.mark.parametrize(
    ("change", "message"),
    [(turned, "does not follow"), (other_byte, "does not follow"), (bytes_as_words, "not aligned")],
    ids=["a wrong rotation", "a wrong byte if misaligned", "words if misaligned"],
)
def test_a_wrong_step(name, change, message):
    rejects(name, lambda body: with_steps(body, change), message)


def zeroing(area, offset):
    """A block that zeroes one word, counted from where a cursor starts."""
    design = applied_design(maskc.Options(**OPTIONS), after("words", SOURCE, **OPTIONS))
    block = sharing.zeroing(design, Place(area, offset, area), 1)
    steps = (s._replace(place=s.place and s.place._replace(offset=offset)) for s in block.steps)
    return replace(block, steps=tuple(steps), advances=())


@pytest.mark.parametrize(
    ("name", "area", "offset", "message"),
    [
        ("from_shares", "port", 32, "does not follow"),
        ("from_shares", "port", -4, "not set"),
        ("encode", "port", 64, "not set"),
        ("decode", "bytes", 16, "does not follow"),
        ("to_shares", "port", 0, "changes its input"),
        ("wipe", "port", 32, "does not follow"),
    ],
)
def test_a_stray_store(name, area, offset, message):
    rejects(name, lambda body: (zeroing(area, offset), *body), message)


def test_a_wipe_that_stops_short():
    rejects("wipe", lambda _: (zeroing("port", 0),), "wipe does not follow")


def test_it_runs_on_every_compile(monkeypatch):
    monkeypatch.setattr(functions._PortCode, "_to_shares", functions._PortCode._decode)
    with pytest.raises(maskc.CheckError, match="to_shares does not follow"):
        build(SOURCE)
