"""The host script, against the firmware and against bad replies."""

import itertools
import sys
import types

import pytest

import drive
import reference
from examples.firmware_setup import (
    CIPHERTEXT,
    KEY,
    ONE_ROUND,
    PLAINTEXT,
    SOURCE,
    needs_tools,
    run,
)
from simpleserial import TargetError, frame
from target import Target

pytestmark = needs_tools


def test_the_reference_of_the_host():
    assert reference.encrypt(KEY, PLAINTEXT) == CIPHERTEXT
    assert reference.encrypt(KEY, PLAINTEXT, rounds=1) == ONE_ROUND


@pytest.mark.parametrize("timeout", ["-1", "inf", "nan"])
def test_the_host_script_refuses_an_impossible_timeout(timeout, capsys):
    with pytest.raises(SystemExit):
        drive.main(["check", "--qemu", "none.elf", "--timeout", timeout])
    assert "more than 0 seconds" in capsys.readouterr().err


@pytest.mark.thorough
def test_the_check_of_the_host_script(image):
    status, log = run(sys.executable, "-B", SOURCE / "host" / "drive.py", "check", "--qemu", image)
    assert status == 0
    assert "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n" in log


@pytest.mark.parametrize("control", [[], ["--masks-off"]], ids=["masked", "control"])
@pytest.mark.thorough
def test_the_campaign_of_the_host_script(image, capsys, control):
    options = ["--count", "20", "--seed", "1", "--key", KEY.hex(), "--plaintext", PLAINTEXT.hex()]
    assert drive.main(["campaign", "--qemu", str(image), *options, *control]) == 0
    _, *rows = (row.split(",") for row in capsys.readouterr().out.splitlines())
    fixed = [row[1:] for row in rows if row[0] == "fixed"]
    others = {row[1] for row in rows if row[0] == "random"}
    assert fixed == [[PLAINTEXT.hex(), CIPHERTEXT.hex()]] * (20 - len(others))
    assert len(list(itertools.groupby(row[0] for row in rows))) > 4  # the groups are mixed


@pytest.mark.thorough
def test_the_host_script_on_a_serial_port(chip, monkeypatch, capsys):
    class Serial:
        write, read = chip.write, chip.read

        def __init__(self, device, baud, timeout):
            assert (device, baud) == ("port", 230_400)

        def __enter__(self):
            return self

        def __exit__(self, *_):
            return None

    arguments = ["check", "--port", "port"]
    monkeypatch.setitem(sys.modules, "serial", None)
    assert drive.main(arguments) == 1
    assert "needs pyserial" in capsys.readouterr().err

    monkeypatch.setitem(sys.modules, "serial", types.SimpleNamespace(Serial=Serial))
    chip.write(b"half a packet")
    assert drive.main(arguments) == 0
    assert capsys.readouterr().err == ""  # and the board made its own seed

    chip.at("aes128_encrypt", lambda: chip.core.mem_write(chip.arguments()[2], b"fault"))
    assert drive.main(arguments) == 1
    assert "and should be" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (b"", "does not answer"),
        (bytes.fromhex("03 65 01 02 EA 00"), "damaged"),
        (bytes.fromhex("03 65 01 07 EB 00"), "damaged"),
        (frame(b"e\2\0"), "damaged"),
        (b"\1" * 300, "damaged"),
        (frame(b"q\0"), "unexpected packet"),
        (frame(b"e\1\x11"), "NO_KEY"),
        (frame(b"e\1\0"), "some other firmware"),
    ],
    ids=range(8),
)
def test_the_host_refuses_a_bad_reply(reply, message):
    unread = iter(reply)
    line = types.SimpleNamespace(write=len, read=lambda size: bytes(itertools.islice(unread, size)))
    with pytest.raises(TargetError, match=message):
        Target(line).info()
