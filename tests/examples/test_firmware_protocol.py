"""The firmware's serial protocol, in QEMU: commands, bad packets, keys and seeds."""

import random
import re

import pytest

import lines
import maskc
import reference
from examples.firmware_setup import (
    CIPHERTEXT,
    KEY,
    PLAINTEXT,
    SEED,
    TIMEOUT,
    answer,
    keyed,
    needs_tools,
    refusal,
)
from helpers import stm32f4
from helpers.bench import built_in, xor_all
from simpleserial import Status, call, frame, request
from target import Info, Target, share

pytestmark = [needs_tools, pytest.mark.thorough]


def test_aes_by_each_stock_command(line):
    firmware, dice = keyed(line), random.Random(1)
    assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
    for key, plaintext in [(bytes(16), bytes(16)), (dice.randbytes(16), dice.randbytes(16))]:
        expected = reference.encrypt(key, plaintext)
        assert call(line, "k", key) == b""
        assert call(line, "p", plaintext) == expected
        assert call(line, "\1", KEY + PLAINTEXT, subcommand=3) == CIPHERTEXT
        call(line, "x")
        assert call(line, "\1", b"\x20" + SEED + key + plaintext, subcommand=7) == expected
        evaluated = maskc.evaluate(built_in("aes128"), {"key": key, "plaintext": plaintext})
        assert evaluated == {"ciphertext": expected}


def test_the_packets_in_the_documentation_of_the_protocol(line):
    documented = bytes.fromhex("02 61 06 03 01 03 FF B9 00")
    assert request("a", bytes.fromhex("01 03 FF")) == documented
    assert answer(line, documented) == (Status.BAD_COMMAND, b"")  # so its CRC was right
    line.write(request("x"))
    assert b"".join(line.read(1) for _ in range(6)) == bytes.fromhex("03 65 01 02 EB 00")


def test_it_describes_itself(line):
    assert call(line, "v") == b"\3"
    assert sorted(call(line, "w")) == sorted(b"\1vwkpmxKPoi")
    assert Target(line).info() == Info(2, 1, 10, masks_on=True, masks_made_ahead=True)


def test_each_bad_packet_gets_one_status_and_changes_nothing(line):
    firmware, good = keyed(line), request("k", b"\x11" * 16)
    cases = [
        (Status.BAD_COMMAND, request("\0")),
        (Status.BAD_COMMAND, request("q", b"\1" * 249, 1)),  # the longest there is
        (Status.BAD_COMMAND, request("\1", subcommand=0)),
        (Status.BAD_COMMAND, request("\1", PLAINTEXT, subcommand=9)),
        (Status.BAD_COMMAND, request("o", b"\2")),
        (Status.BAD_CRC, good.replace(b"\x11\x11", b"\x11\x12", 1)),
        (Status.TIMEOUT, good[:-1]),
        (Status.BAD_LENGTH, frame(b"k\0\x0f" + bytes(16))),
        (Status.BAD_LENGTH, frame(b"v\0\xfa" + bytes(250))),
        (Status.BAD_LENGTH, frame(b"v\0\xff")),
        (Status.BAD_LENGTH, b"\xff" * 2000 + b"\0"),
        *((Status.BAD_LENGTH, request(name, bytes(n))) for name in "kpmKPo" for n in (0, 17, 249)),
        (Status.BAD_LENGTH, request("\1", bytes(31), subcommand=3)),
        (Status.BAD_LENGTH, request("\1", bytes(33), subcommand=3)),
        (Status.BAD_LENGTH, request("\1", b"\x1f" + SEED, subcommand=4)),
        (Status.STRAY_ZERO, b"\0"),
        (Status.STRAY_ZERO, good[:3] + b"\0"),
        (Status.STRAY_ZERO, good[:10] + b"\0"),
        (Status.STRAY_ZERO, frame(b"k\0\x10" + bytes(15))),
        (Status.OUT_OF_ORDER, request("K", bytes(32), subcommand=1)),
        (Status.OUT_OF_ORDER, request("P", bytes(240), subcommand=255)),
    ]
    for status, packet in cases:
        assert answer(line, packet) == (status, b""), packet.hex()
        assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT


def test_noise_does_not_wedge_it(line):
    firmware, dice = keyed(line), random.Random(2)
    for _ in range(60):
        noise = bytes(dice.choices((1, 2, 3, 5, 16, 75, 80, 255), k=dice.randrange(300)))
        assert answer(line, noise + b"\0")[0] != Status.OK
    assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT


def test_the_first_key_is_zeros_which_chipwhisperer_s_client_does_not_send(line, stm32f4_image):
    """Its `set_key` starts from `last_key = bytearray(16)`. The value is of AESAVS, appendix D."""
    plaintext, ciphertext = b"\x80" + bytes(15), bytes.fromhex("3ad78e726c1ec02b7ebfe92b23d9ec34")
    assert Target(stm32f4.Chip(stm32f4_image)).encrypt(plaintext) == ciphertext
    firmware = Target(line)
    assert refusal(line, "p", plaintext) == Status.NO_RANDOMNESS
    firmware.seed(SEED)
    assert firmware.encrypt(plaintext) == ciphertext
    firmware.set_key(KEY)
    firmware.reset()
    firmware.switch_masks(False)
    assert firmware.encrypt_shares(share(plaintext, 2, None)) == share(ciphertext, 2, None)


def test_it_needs_a_seed_and_has_no_key_after_one_that_failed(line):
    firmware = Target(line)
    for _ in ("after a boot", "after a reset"):
        assert refusal(line, "P", bytes(32)) == Status.NO_RANDOMNESS
        assert refusal(line, "k", KEY) == refusal(line, "K", bytes(32)) == Status.NO_RANDOMNESS
        assert refusal(line, "p", PLAINTEXT) == refusal(line, "P", bytes(32)) == Status.NO_KEY
        firmware.switch_masks(False)
        firmware.set_key(KEY)
        assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
        firmware.switch_masks(True)
        assert refusal(line, "p", PLAINTEXT) == Status.NO_RANDOMNESS
        firmware.seed(SEED)
        assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
        firmware.reset()
    keyed(line)
    assert refusal(line, "m", bytes(32)) == refusal(line, "p", PLAINTEXT) == Status.NO_RANDOMNESS
    assert refusal(line, "k", bytes(16)) == Status.NO_RANDOMNESS
    firmware.seed(SEED)
    assert refusal(line, "p", PLAINTEXT) == Status.NO_KEY  # and not a result under the old one


def test_shares_of_the_host_with_masks_on_off_and_on_again(line):
    firmware, dice = keyed(line), random.Random(3)
    firmware.set_key_shares(share(KEY, 2, dice))
    unmasked, seen = share(PLAINTEXT, 2, None), []
    for on in (True, False, True):
        firmware.switch_masks(on)
        assert firmware.info().masks_on == on
        results = [firmware.encrypt_shares(unmasked) for _ in range(2)]
        assert [xor_all(shares) for shares in results] == [CIPHERTEXT] * 2
        if on:
            seen += [shares[1] for shares in results]
        else:
            assert results == [[CIPHERTEXT, bytes(16)]] * 2
    assert len({*seen, bytes(16)}) == 5


def test_a_seed_of_the_host_decides_the_masks(line):
    def masks(seed):
        call(line, "\1", b"\x20" + seed + KEY, subcommand=6)
        return Target(line).encrypt_shares(share(PLAINTEXT, 2, None))

    assert masks(SEED) == masks(SEED) != masks(SEED[::-1])


def test_one_trigger_for_each_encryption_in_qemu(image, tmp_path):
    log = tmp_path / "trace"
    with lines.emulated(image, TIMEOUT, ["-trace", "mps2_fpgaio_write", "-D", str(log)]) as line:
        firmware = keyed(line)
        firmware.encrypt(PLAINTEXT)
        firmware.encrypt_shares(share(PLAINTEXT, 2, None))
        assert refusal(line, "p") == Status.BAD_LENGTH
    assert re.findall(r"offset 0x0 data 0x(\d)", log.read_text()) == ["1", "0", "1", "0"]
