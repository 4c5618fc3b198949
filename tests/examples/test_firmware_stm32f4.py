"""The firmware in a model of the STM32F4: clocks, trigger, masks and generator faults."""

import random

import pytest
import unicorn

import drive
from examples.firmware_setup import (
    CIPHERTEXT,
    KEY,
    ONE_ROUND,
    PLAINTEXT,
    SEED,
    keyed_chip,
    needs_tools,
    refusal,
)
from helpers import generators, stm32f4
from simpleserial import RefusalError, Status
from target import Info, Target, share

pytestmark = [needs_tools, pytest.mark.thorough]


def test_shares_of_a_key_are_refreshed_before_they_are_expanded(chip):
    masks = []
    chip.at("aes128_expand_key", lambda: masks.append(chip.words(chip.arguments()[1], 16)[1::2]))
    Target(chip).set_key_shares(share(KEY, 2, None))
    assert len(masks) == 1 and all(masks[0])
    assert Target(chip).encrypt(PLAINTEXT) == CIPHERTEXT


def test_the_stm32f4_sets_itself_up_and_needs_no_seed(chip):
    assert Target(chip).encrypt(PLAINTEXT) == CIPHERTEXT
    assert chip.field(stm32f4.CFGR, 0, 16) == 1  # core and buses on the clock input, undivided
    assert stm32f4.CLOCK_INPUT_HERTZ / chip.registers[stm32f4.BRR] == 230_400
    assert chip.field(stm32f4.MODER, 26, 6) == 0b101010  # the debugger keeps its pins
    divided, multiplied, generator = chip.pll_hertz()
    assert 1e6 <= divided <= 2e6 and 192e6 <= multiplied <= 432e6 and 47e6 < generator <= 48e6
    assert chip.generator.violations == []


def test_the_stm32f4_seeds_each_command_and_skips_the_first_word(chip):
    def record():
        if seed := chip.arguments()[2]:
            seeds.append(chip.words(seed, 8))

    seeds = []
    chip.at("maskc_chacha8_internal_make", record)
    for count in (1, 2):
        chip.generator.restart()
        Target(chip).encrypt(PLAINTEXT)
        assert seeds[count - 1 :] == [tuple(chip.generator.given[1:])]
    assert seeds[0] != seeds[1]


@pytest.mark.parametrize("on", [True, False], ids=["masked", "control"])
def test_the_trigger_brackets_the_kernel_and_nothing_else(chip, on):
    firmware, steps = Target(chip), []
    firmware.switch_masks(on)
    chip.core.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, *__: steps.append((at, chip.trigger)))
    chip.core.ctl_flush_tb()
    assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
    addresses = [address for address, _ in steps]
    high = [index for index, (_, trigger) in enumerate(steps) if trigger]
    entry = addresses.index(chip.symbols["aes128_encrypt"])
    back = addresses.index(addresses[entry - 1] + 4, entry)
    assert chip.triggers == 1
    assert 0 < entry - high[0] < 12 and 0 < high[-1] - back < 12
    makers = ("maskc_chacha8_internal_refill", "maskc_chacha8_internal_make", "refill_with_zeros")
    assert not {chip.symbols[name] for name in makers} & set(addresses[entry:back])


def test_masks_off_zeroes_every_mask_that_the_kernel_sees(chip):
    def record():
        _, round_keys, plaintext, rng = chip.arguments()
        start, end = chip.words(rng, 2)
        second_shares = chip.words(round_keys, 176)[1::2] + chip.words(plaintext, 16)[1::2]
        seen.append(second_shares + chip.words(start, (end - start) // 4))

    firmware, seen = Target(chip), []
    chip.at("aes128_encrypt", record)
    for on in (True, True, False, False, True):
        firmware.switch_masks(on)
        assert firmware.encrypt(PLAINTEXT) == CIPHERTEXT
    assert all(len(masks) >= 88 + 8 + 130 for masks in seen)
    assert set(seen[2] + seen[3]) == {0}
    masks = seen[0] + seen[1] + seen[4]
    assert len({*masks, 0}) == len(masks) + 1


def test_a_kernel_that_fails_gives_a_status_and_no_result(chip):
    def take_the_source_away():
        if failing:
            chip.core.mem_write(chip.arguments()[3], bytes(12))

    chip.at("aes128_encrypt", take_the_source_away)
    failing = True
    assert refusal(chip, "p", PLAINTEXT) == refusal(chip, "P", bytes(32)) == Status.NO_RANDOMNESS
    assert (chip.triggers, chip.trigger) == (2, False)
    failing = False
    assert Target(chip).encrypt(PLAINTEXT) == CIPHERTEXT


@pytest.mark.parametrize(
    "fault",
    [
        generators.stop,
        generators.seed_error,
        generators.flag(generators.CLOCK_LATCH),
        generators.stick(),
        lambda generator: generator.script.append(0),
    ],
    ids=["silent", "seed error", "clock error", "stuck", "zero"],
)
def test_a_fault_of_the_generator_is_reported_and_passes(chip, fault):
    chip.generator.restart({4: fault})
    assert refusal(chip, "p", PLAINTEXT) == Status.NO_RANDOMNESS
    assert chip.triggers == 0
    chip.generator.script.clear()
    assert Target(chip).encrypt(PLAINTEXT) == CIPHERTEXT
    assert chip.generator.violations == []


def test_a_pll_that_does_not_lock_is_reported(stm32f4_image, in_kernel_image):
    for image in (stm32f4_image, in_kernel_image):
        assert refusal(stm32f4.Chip(image, pll_locks=False), "k", KEY) == Status.NO_RANDOMNESS


def test_a_kernel_that_reads_the_generator_itself(in_kernel_image):
    chip = keyed_chip(in_kernel_image)
    firmware = Target(chip)
    assert drive.check(firmware, KEY, PLAINTEXT, random.Random(6)) == ONE_ROUND
    assert refusal(chip, "o", b"\0") == refusal(chip, "m", SEED) == Status.UNSUPPORTED
    with pytest.raises(RefusalError):
        drive.start(firmware, KEY, masks_on=False, random=random.Random(6))
    drive.start(firmware, KEY, masks_on=True, random=random.Random(6))
    assert firmware.info() == Info(2, 1, 1, masks_on=True, masks_made_ahead=False)

    faults = [generators.seed_error]
    chip.at("aes128_encrypt", lambda: faults and faults.pop()(chip.generator))
    assert refusal(chip, "p", PLAINTEXT) == Status.NO_RANDOMNESS
    assert not chip.trigger
    assert firmware.encrypt(PLAINTEXT) == ONE_ROUND
    assert chip.generator.violations == []
