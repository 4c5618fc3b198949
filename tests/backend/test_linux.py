"""NEON builds as Linux programs and libraries, under qemu-arm, which also enforces alignment."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from support.bench import build
from support.sources import outputs

GCC, QEMU = "arm-linux-gnueabihf-gcc", "qemu-arm"
EXAMPLE = Path(__file__).parents[2] / "examples" / "linux_aes.c"
STRICT = ["-O2", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-Wl,--fatal-warnings,-z,text"]
KERNEL = ["aes128.c", "aes128_kernel.S"]
CIPHERTEXT = "69c4e0d86a7b0430d8cdb78070b4c55a\n"

pytestmark = pytest.mark.skipif(
    not (shutil.which(GCC) and shutil.which(QEMU)), reason=f"needs {GCC} and {QEMU}"
)


@pytest.fixture(scope="module", params=[("gpss", 4), ("isw", 2)], ids=["gpss", "isw"])
def folder(request, tmp_path_factory):
    scheme, shares = request.param
    folder = tmp_path_factory.mktemp("linux")
    build("aes128", target="neon", scheme=scheme, shares=shares).write(folder)
    return folder


def link(folder, output, *arguments):
    subprocess.run([GCC, *STRICT, "-I.", *arguments, "-o", output], cwd=folder, check=True)
    with (folder / output).open("rb") as stream:
        elf = ELFFile(stream)
        [stack] = elf.iter_segments("PT_GNU_STACK")
        assert elf["e_type"] == "ET_DYN"
        assert not stack["p_flags"] & P_FLAGS.PF_X


def run(folder, *arguments):
    command = [QEMU, "-cpu", "cortex-a8", "-L", "/usr/arm-linux-gnueabihf", "./example", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("caller", ["-mthumb", "-marm"])
def test_the_example_with_each_source(folder, caller):
    link(folder, "example", caller, "-fPIE", "-pie", EXAMPLE, *KERNEL)
    (folder / "enough").write_bytes(random.Random(0).randbytes(1 << 16))
    (folder / "short").write_bytes(random.Random(0).randbytes(1000))
    for source in (["getrandom"], ["file", "enough"], ["preloaded"]):
        assert run(folder, *source) == (0, CIPHERTEXT)
    assert run(folder, "file", "short") == (1, "linux_aes: the random source ran out\n")
    assert run(folder, "file", "missing")[0] == run(folder)[0] == 2


def test_a_failure_asks_no_more_alignment_of_a_port_than_a_success(tmp_path):
    build(outputs("x & y", inputs="x y"), target="neon", scheme="gpss", shares=4).write(tmp_path)
    (tmp_path / "main.c").write_text("""
        #include "circuit.h"
        MASKC_ALIGNED static uint32_t memory[16];
        static void *volatile ports[] = {memory + 2, memory + 6, memory + 10};
        int main(void) {
            maskc_rng empty = {0, 0, 0};
            return 6 + circuit_f(ports[0], ports[1], ports[2], &empty);
        }""")
    link(tmp_path, "example", "-fPIE", "-pie", "main.c", "circuit.c", "circuit_kernel.S")
    assert run(tmp_path) == (7, "")


def test_as_a_shared_library(folder):
    link(folder, "libaes.so", "-fPIC", "-shared", *KERNEL)
    link(folder, "example", "-fPIE", "-pie", EXAMPLE, "-L.", "-laes", "-Wl,-rpath,$ORIGIN")
    assert run(folder, "getrandom") == (0, CIPHERTEXT)


@pytest.mark.parametrize("caller", ["-mthumb", "-marm"])
def test_shares_go_through_a_shared_library(tmp_path, caller):
    build(outputs("x & y", inputs="x y"), target="neon", shares=3).write(tmp_path)
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "circuit.h"
        int main(void) {
            uint8_t given[] = {0x12, 0x34, 0x80}, back[3], sum;
            circuit_x_t x;
            circuit_x_from_shares(&x, given);
            circuit_x_to_shares(back, &x);
            circuit_x_decode(&sum, &x);
            return printf("%x %x %x %x", back[0], back[1], back[2], sum) < 0;
        }""")
    link(tmp_path, "libf.so", "-fPIC", "-shared", "circuit.c", "circuit_kernel.S")
    link(tmp_path, "example", caller, "-fPIE", "-pie", "main.c", "-L.", "-lf", "-Wl,-rpath,$ORIGIN")
    assert run(tmp_path) == (0, "12 34 80 a6")
