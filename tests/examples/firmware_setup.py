"""Build examples/firmware with Make or CMake, and talk to it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import stm32f4
from helpers.bench import xor_all
from simpleserial import read_answer, request
from target import Target

SOURCE = Path(__file__).parents[2] / "examples" / "firmware"
TOOLS = ("arm-none-eabi-gcc", "qemu-system-arm", "make", "cmake")
TIMEOUT = 60
SEED = bytes(range(1, 33))
# FIPS 197, appendix B. After one round, its state before MixColumns plus its round key.
KEY, PLAINTEXT, CIPHERTEXT, SHIFTED, ROUND_KEY = map(
    bytes.fromhex,
    (
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3243f6a8885a308d313198a2e0370734",
        "3925841d02dc09fbdc118597196a0b32",
        "d4bf5d30e0b452aeb84111f11e2798e5",
        "a0fafe1788542cb123a339392a6c7605",
    ),
)
ONE_ROUND = xor_all([SHIFTED, ROUND_KEY])


def needs(*tools):
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {', '.join(tools)}")


needs_tools = needs(*TOOLS)


def run(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "MAKEFLAGS": ""}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def make(folder, **variables):
    return run("make", "-C", SOURCE, f"BUILD={folder}", *map("=".join, variables.items()))


def cmake(folder, **variables):
    settings = (f"-D{name}={value}" for name, value in variables.items())
    status, log = run("cmake", "-S", SOURCE, "-B", folder, *settings)
    return (status, log) if status else run("cmake", "--build", folder)


def built(tool, folder, **variables):
    """A copy of the image, since the folder is used again, and what the build printed."""
    status, log = tool(folder, **variables)
    assert status == 0 and "warning" not in log, log
    assert (folder / "firmware.hex").read_text().startswith(":")
    copy = folder / f"{len(list(folder.glob('*.elf')))}.elf"
    return shutil.copy(folder / "firmware.elf", copy), log


def keyed(line):
    firmware = Target(line)
    firmware.seed(SEED)
    firmware.set_key(KEY)
    return firmware


def keyed_chip(image):
    chip = stm32f4.Chip(image)
    Target(chip).set_key(KEY)
    return chip


def answer(line, packet):
    line.write(packet)
    return read_answer(line)


def refusal(line, command, data=b"", subcommand=0):
    status, results = answer(line, request(command, data, subcommand))
    assert results == b""
    return status
