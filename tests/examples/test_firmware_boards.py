"""The firmware for Cortex-M0+ and RV32 in QEMU, as a second opinion beside the emulator."""

import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest

import drive
import lines
import reference
from examples.firmware_setup import (
    CIPHERTEXT,
    KEY,
    ONE_ROUND,
    PLAINTEXT,
    TIMEOUT,
    answer,
    built,
    cmake,
    keyed,
    make,
    needs,
    needs_tools,
    refusal,
    run,
)
from helpers.bench import xor_all
from simpleserial import Status, request
from target import Info, Target, share

pytestmark = [needs_tools, needs("riscv64-unknown-elf-gcc", "qemu-system-riscv32")]
thorough = pytest.mark.thorough


def rv32_with(*extensions):
    """QEMU's options for a core on which the instructions of other extensions trap."""
    known = "m", "a", "f", "d", "c", "h", "zba", "zbb", "zbc", "zbs"
    return "-cpu", ",".join(["rv32", *(f"{e}={'on' if e in extensions else 'off'}" for e in known)])


class Variant(NamedTuple):
    board: str
    variables: dict[str, str]
    core: tuple[str, ...] = ()


VARIANTS = {
    "microbit": Variant("microbit", {}),
    "rv32i": Variant("riscv-virt", {}, rv32_with()),
    "rv32imc": Variant(
        "riscv-virt", {"CPU": "-march=rv32imc -mabi=ilp32 -mrelax"}, rv32_with("m", "c")
    ),
    "zbb": Variant("riscv-virt", {"OPTIONS": "--extension zbb"}, rv32_with("zbb")),
}
each_variant = pytest.mark.parametrize("name", VARIANTS)
each_board = pytest.mark.parametrize("name", ["microbit", "rv32i"])


class Image(NamedTuple):
    path: Path
    kernel: Path
    variant: Variant

    def booted(self, *options):
        return lines.emulated(
            self.path, TIMEOUT, [*self.variant.core, *options], self.variant.board
        )

    def listing(self, function=None):
        only = f"--disassemble={function}" if function else "-d"
        status, text = run("riscv64-unknown-elf-objdump", only, "-Mno-aliases", self.path)
        assert status == 0, text
        return text


@pytest.fixture(scope="module")
def image_of(tmp_path_factory):
    """Each image is built once. Those with the same kernel share a folder."""
    folders, images = {}, {}

    def find(name, rounds=1):
        if (name, rounds) not in images:
            board, variables, _ = variant = VARIANTS[name]
            kernel = board, variables.get("OPTIONS"), rounds
            if kernel not in folders:
                folders[kernel] = tmp_path_factory.mktemp(name)
            path, _ = built(make, folders[kernel], BOARD=board, ROUNDS=str(rounds), **variables)
            images[name, rounds] = Image(path, folders[kernel] / "kernel", variant)
        return images[name, rounds]

    return find


@each_board
@pytest.mark.thorough
def test_one_round(image_of, name):
    with image_of(name).booted() as line:
        assert keyed(line).encrypt(PLAINTEXT) == ONE_ROUND


@thorough
@each_variant
def test_aes_with_masks_on_and_off(image_of, name):
    dice = random.Random(6)
    with image_of(name, rounds=10).booted() as line:
        firmware = keyed(line)
        assert firmware.info() == Info(2, 1, 10, masks_on=True, masks_made_ahead=True)
        assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
        for _ in range(10):
            key, plaintext = dice.randbytes(16), dice.randbytes(16)
            expected = reference.encrypt(key, plaintext)
            firmware.set_key_shares(share(key, 2, dice))
            shares = firmware.encrypt_shares(share(plaintext, 2, dice))
            assert xor_all(shares) == expected and expected not in shares
        firmware.switch_masks(False)
        assert firmware.encrypt_shares(share(plaintext, 2, None)) == share(expected, 2, None)


@thorough
@each_variant
def test_the_linked_image_is_the_verified_kernel(image_of, name):
    image = image_of(name)
    status, log = run("maskc", "verify", image.kernel, "--image", image.path)
    assert status == 0, log
    for export in ("expand_key", "encrypt"):  # the last column is that of the image
        assert re.search(rf"^  {export}( +passed){{5}}$", log, re.M), log


@thorough
def test_the_linker_relaxes_the_c_and_leaves_the_kernel_alone(image_of):
    image = image_of("rv32imc")
    assert "\tc.jal\t" in image.listing("main") and "(gp)" in image.listing()
    kernel = image.listing("aes128_encrypt")
    assert "\tlw\t" in kernel and "\tc." not in kernel


@thorough
def test_the_kernel_uses_zbb_only_when_asked(image_of):
    """The C is for plain RV32I in both."""
    assert "\trori\t" in image_of("zbb").listing()
    assert "\trori\t" not in image_of("rv32i").listing()


@thorough
@each_board
def test_the_serial_line_and_the_timer(image_of, name):
    with image_of(name).booted() as line:
        firmware = keyed(line)
        assert refusal(line, "q", bytes(range(249))) == Status.BAD_COMMAND  # so its CRC was right
        assert answer(line, request("k", bytes(16))[:-1]) == (Status.TIMEOUT, b"")
        assert firmware.encrypt(PLAINTEXT) == ONE_ROUND


@thorough
@pytest.mark.parametrize(
    ("name", "event", "pattern"),
    [
        ("microbit", "nrf51_gpio_update_output_irq", r"line 3 value (\d)"),
        ("rv32i", "serial_write", r"addr 0x04 val 0x0(\d)"),
    ],
    ids=["microbit", "rv32i"],
)
def test_one_trigger_for_each_encryption(image_of, tmp_path, name, event, pattern):
    log = tmp_path / "trace"
    with image_of(name).booted("-trace", event, "-D", str(log)) as line:
        firmware = keyed(line)
        firmware.encrypt(PLAINTEXT)
        firmware.encrypt_shares(share(PLAINTEXT, 2, None))
    levels = [level != "0" for level in re.findall(pattern, log.read_text())]
    assert levels == [False, True, False, True, False]


@thorough
def test_the_microbit_has_other_masks_after_each_boot(image_of):
    def mask():
        with image_of("microbit").booted() as line:
            Target(line).set_key(KEY)
            shares = Target(line).encrypt_shares(share(PLAINTEXT, 2, None))
        assert xor_all(shares) == ONE_ROUND
        return shares[1]

    assert len({mask(), mask(), bytes(16)}) == 3


@pytest.mark.thorough
def test_the_riscv_machine_needs_a_seed(image_of):
    with image_of("rv32i").booted() as line:
        assert refusal(line, "p", PLAINTEXT) == refusal(line, "k", KEY) == Status.NO_RANDOMNESS


@thorough
@each_board
def test_the_host_script(image_of, capsys, name):
    path, _, variant = image_of(name, rounds=10)
    assert drive.main(["check", "--qemu", str(path), "--board", variant.board]) == 0
    printed = capsys.readouterr()
    assert "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n" in printed.out
    assert ("gives it a seed" in printed.err) == (name != "microbit")


@thorough
@pytest.mark.parametrize(("name", "other"), [("microbit", "riscv-virt"), ("rv32imc", "microbit")])
def test_cmake_builds_each_and_keeps_to_one_compiler(tmp_path, name, other):
    variant = VARIANTS[name]
    settings = {"BOARD": variant.board, "ROUNDS": "1", "SHARES": "3", **variant.variables}
    image = Image(built(cmake, tmp_path, **settings)[0], tmp_path / "kernel", variant)
    with image.booted() as line:
        assert drive.check(keyed(line), KEY, PLAINTEXT, random.Random(7)) == ONE_ROUND
    status, log = cmake(tmp_path, BOARD=other)
    assert status != 0 and "needs another compiler" in log
    assert "wrote aes128" not in built(cmake, tmp_path, BOARD=variant.board)[1]
