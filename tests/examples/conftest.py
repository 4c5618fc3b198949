"""Firmware images: those for mps2-an386 boot in QEMU, and those for stm32f4 in a model of it."""

import pytest

import lines
from examples.firmware_setup import TIMEOUT, built, keyed_chip, make


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("make")


@pytest.fixture(scope="session")
def image(make_folder):
    return built(make, make_folder)[0]


@pytest.fixture(scope="session")
def stm32f4_image(make_folder, image):
    found, log = built(make, make_folder, BOARD="stm32f4")
    assert "maskc compile" not in log  # the kernel is that of `image`
    return found


@pytest.fixture(scope="session")
def in_kernel_image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in_kernel")
    return built(make, folder, BOARD="stm32f4", RNG="stm32f4", ROUNDS="1")[0]


@pytest.fixture
def line(image):
    with lines.emulated(image, TIMEOUT) as found:
        yield found


@pytest.fixture
def chip(stm32f4_image):
    return keyed_chip(stm32f4_image)
