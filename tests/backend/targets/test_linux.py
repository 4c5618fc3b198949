"""NEON builds as Linux programs and libraries, under QEMU, which also enforces alignment."""

import random
import shutil
import signal
import struct
import subprocess
from functools import cache
from pathlib import Path

import pytest
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from helpers.bench import build
from helpers.fields import ghash
from helpers.sources import outputs

SYSTEMS = {
    "neon": ("arm-linux-gnueabihf", "qemu-arm", "cortex-a8"),
    "neon64": ("aarch64-linux-gnu", "qemu-aarch64", "cortex-a53"),
}
CALLERS = [("neon", "-mthumb"), ("neon", "-marm"), ("neon64", "-mbranch-protection=standard")]
EXAMPLE = Path(__file__).parents[3] / "examples" / "linux_aes.c"
STRICT = ["-O2", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-Wl,--fatal-warnings,-z,text"]
KERNEL = ["aes128.c", "aes128_kernel.S"]
CIPHERTEXT = "69c4e0d86a7b0430d8cdb78070b4c55a\n"

each_target = pytest.mark.parametrize("target", SYSTEMS)


class Linux:
    def __init__(self, folder, built):
        self.folder = folder
        self._triple, self._qemu, self.cpu = SYSTEMS[built.report["target"]]
        if not (shutil.which(f"{self._triple}-gcc") and shutil.which(self._qemu)):
            pytest.skip(f"needs {self._triple}-gcc and {self._qemu}")
        built.write(folder)

    def link(self, output, *arguments):
        command = [f"{self._triple}-gcc", *STRICT, "-I.", *arguments, "-o", output]
        subprocess.run(command, cwd=self.folder, check=True)
        with (self.folder / output).open("rb") as stream:
            elf = ELFFile(stream)
            [stack] = elf.iter_segments("PT_GNU_STACK")
            assert elf["e_type"] == "ET_DYN"
            assert not stack["p_flags"] & P_FLAGS.PF_X

    def run(self, *arguments):
        command = [self._qemu, "-cpu", self.cpu, "-L", f"/usr/{self._triple}", "./example"]
        done = subprocess.run(
            [*command, *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr


@cache
def aes(target, scheme, shares):
    return build("aes128", target=target, scheme=scheme, shares=shares)


@pytest.fixture(params=[("gpss", 4), ("isw", 2)], ids=["gpss", "isw"])
def linux(request, target, tmp_path):
    return Linux(tmp_path, aes(target, *request.param))


@pytest.mark.parametrize(("target", "caller"), CALLERS)
@pytest.mark.sampled(quick=0, more=1)
def test_the_example_with_each_source(linux, caller):
    vectors = ["-mfpu=neon"] * (caller in ("-marm", "-mthumb"))
    linux.link("example", caller, *vectors, "-fPIE", "-pie", EXAMPLE, *KERNEL)
    (linux.folder / "enough").write_bytes(random.Random(0).randbytes(1 << 16))
    (linux.folder / "short").write_bytes(random.Random(0).randbytes(1000))
    for source in (["chacha8"], ["getrandom"], ["file", "enough"], ["preloaded"]):
        assert linux.run(*source) == (0, CIPHERTEXT)
    assert linux.run("file", "short") == (1, "linux_aes: the random source ran out\n")
    assert linux.run("file", "missing")[0] == linux.run()[0] == 2


@each_target
def test_a_failure_asks_no_more_alignment_of_a_port_than_a_success(tmp_path, target):
    linux = Linux(
        tmp_path, build(outputs("x & y", inputs="x y"), target=target, scheme="gpss", shares=4)
    )
    (tmp_path / "main.c").write_text("""
        #include "circuit.h"
        MASKC_ALIGNED static uint32_t memory[16];
        static void *volatile ports[] = {memory + 2, memory + 6, memory + 10};
        int main(void) {
            maskc_rng empty = {0, 0, 0};
            return 6 + circuit_f(ports[0], ports[1], ports[2], &empty);
        }""")
    linux.link("example", "-fPIE", "-pie", "main.c", "circuit.c", "circuit_kernel.S")
    assert linux.run() == (7, "")


@each_target
@pytest.mark.sampled(quick=0, more=2)
def test_as_a_shared_library(linux):
    linux.link("libaes.so", "-fPIC", "-shared", *KERNEL)
    linux.link("example", "-fPIE", "-pie", EXAMPLE, "-L.", "-laes", "-Wl,-rpath,$ORIGIN")
    assert linux.run("chacha8") == (0, CIPHERTEXT)


@pytest.mark.parametrize(("target", "caller"), CALLERS)
def test_shares_go_through_a_shared_library(tmp_path, target, caller):
    linux = Linux(tmp_path, build(outputs("x & y", inputs="x y"), target=target, shares=3))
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
    linux.link("libf.so", "-fPIC", "-shared", "circuit.c", "circuit_kernel.S")
    linux.link("example", caller, "-fPIE", "-pie", "main.c", "-L.", "-lf", "-Wl,-rpath,$ORIGIN")
    assert linux.run() == (0, "12 34 80 a6")


@each_target
@pytest.mark.thorough
def test_the_extension_on_a_core_that_has_it(tmp_path, target):
    linux = Linux(tmp_path, build("ghash", target=target, extension="crypto"))
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "ghash.h"
        MASKC_ALIGNED static uint32_t pool[4096];
        int main(void) {
            maskc_rng rng = {pool, pool + 4096, 0};
            uint8_t bytes[16];
            ghash_h_t h;
            ghash_powers_t powers;
            ghash_hash_t hash;
            ghash_block_t block;
            for (uint32_t i = 0; i < 4096; i++) pool[i] = i * i * 0x9e3779b9u;
            for (uint8_t i = 0; i < 16; i++) bytes[i] = (uint8_t)(i + 1);
            if (ghash_h_encode(&h, bytes, &rng) || ghash_hash_encode(&hash, (uint8_t[16]){0}, &rng)
                || ghash_block_encode(&block, bytes, &rng) || ghash_expand(&powers, &h, &rng)
                || ghash_absorb_one(&hash, &hash, &powers, &block, &rng))
                return 1;
            ghash_hash_decode(bytes, &hash);
            for (int i = 0; i < 16; i++) printf("%02x", bytes[i]);
            return 0;
        }""")
    linux.link("example", "-fPIE", "-pie", "main.c", "ghash.c", "ghash_kernel.S")
    if target == "neon":
        assert linux.run()[0] == -signal.SIGILL
    linux.cpu, given = "max", bytes(range(1, 17))
    assert linux.run() == (0, ghash(given, given, bytes(16)).hex())


@pytest.mark.thorough
def test_a_library_keeps_branch_target_identification_and_signed_returns(tmp_path):
    linux = Linux(tmp_path, aes("neon64", "isw", 2))
    guarded = ["-mbranch-protection=standard", "-nostartfiles", "-Wl,-z,force-bti"]
    linux.link("libaes.so", "-fPIC", "-shared", *guarded, *KERNEL)
    linux.link("example", "-fPIE", "-pie", EXAMPLE, "-L.", "-laes", "-Wl,-rpath,$ORIGIN")
    with (tmp_path / "libaes.so").open("rb") as file:
        note = ELFFile(file).get_section_by_name(".note.gnu.property").data()
    assert note[16:28] == struct.pack("<3I", 0xC000_0000, 4, 0b11)
    linux.cpu = "max"
    assert linux.run("getrandom") == (0, CIPHERTEXT)
