"""The disassembler for RV32, against binutils."""

import random
import re
import shutil
import subprocess

import pytest

from maskc.machine.decoders.riscv_encodings import disassemble
from maskc.machine.emulator.toolchain import gcc

OBJDUMP = shutil.which("riscv64-unknown-elf-objdump")
pytestmark = pytest.mark.skipif(not OBJDUMP, reason="riscv64-unknown-elf-objdump is not installed")
EXPANSIONS = {
    "addi4spn": "addi {0},{1},{2}",
    "addi16sp": "addi {0},{0},{1}",
    **{name: f"{name[:2]} {{0}},{{1}}" for name in ("lw", "sw", "lwsp", "swsp")},
    **{name: f"{name} {{0}},{{0}},{{1}}" for name in ("addi", "andi", "slli", "srli", "srai")},
    **{name: f"{name} {{0}},{{0}},{{1}}" for name in ("add", "sub", "xor", "or", "and")},
    **{f"{name}64": f"{name} {{0}},{{0}},0" for name in ("slli", "srli", "srai")},
    "li": "addi {0},zero,{1}",
    "lui": "lui {0},{1}",
    "mv": "add {0},zero,{1}",
    "j": "jal zero,{0}",
    "jal": "jal ra,{0}",
    "jr": "jalr zero,0({0})",
    "jalr": "jalr ra,0({0})",
    "beqz": "beq {0},zero,{1}",
    "bnez": "bne {0},zero,{1}",
}
WIDE_SHIFT = re.compile(r"(s[lr][la]i|rori) \w+,\w+,(3[2-9]|[4-9]\d)")
"""binutils takes these as RV64 would."""


def normal(text):
    def decimal(found):
        return str(int(found[0], 0) % 2**32)

    return re.sub(r"(?<=[ ,])-?(0x[0-9a-f]+|\d+)\b", decimal, text.replace(".", "_"))


def by_objdump(folder, words, size):
    """For each word its text, with compressed instructions expanded, or None."""
    (folder / "code.s").write_text("".join(f".insn {size}, {word:#x}\n" for word in words))
    gcc("rv32").run(["-march=rv32imc_zbb", "-c", "code.s"], folder)
    command = OBJDUMP, "-dz", "-Mno-aliases", "--no-show-raw-insn", folder / "code.o"
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for name, operands in re.findall(r"^ *\w+:\t(\S+)\t?(\S*(?: <)?)", listing, re.M):
        operands = re.sub(r"(\w+) <", r"0x\1", operands)
        if name.startswith("c."):
            text = EXPANSIONS.get(name[2:], ".").format(*operands.split(","))
        else:
            text = f"{name} {operands}"
        yield None if text[0] == "." or WIDE_SHIFT.fullmatch(normal(text)) else normal(text)


def differences(folder, words, size):
    pairs = zip(words, by_objdump(folder, words, size), strict=True)
    for number, (word, wanted) in enumerate(pairs):
        found = disassemble(word.to_bytes(size, "little"), size * number)
        text = found and normal(f"{found.name} {','.join(found.operands)}")
        if text != wanted:
            yield word, text, wanted


def test_all_compressed_encodings(tmp_path):
    words = [word for word in range(1 << 16) if word & 3 != 3]
    words.remove(0x6101)  # reserved, but not to binutils
    assert list(differences(tmp_path, words, 2)) == []


def test_random_encodings_of_each_opcode(tmp_path):
    choose, words = random.Random(0), []
    tops = 0x00, 0x01, 0x04, 0x05, 0x14, 0x20, 0x30, 0x34
    opcodes = [each for each in range(3, 128, 4) if each & 31 != 31 and each not in (0x0F, 0x73)]
    for _ in range(12_000):
        word = choose.getrandbits(25) << 7 | choose.choice(opcodes + [0x13, 0x33] * 12)
        if choose.randrange(4):
            word = word & 0x1FF_FFFF | choose.choice(tops) << 25
        words.append(word)
    unary = 0x6000_1013, 0x0800_4033, 0x2800_5013, 0x6800_5013
    words += (top | rs2 << 20 | 0x5_0580 for top in unary for rs2 in range(64))
    assert list(differences(tmp_path, words, 4)) == []
    names = {found.name for w in words if (found := disassemble(w.to_bytes(4, "little"), 0))}
    assert len(names) == 37 + 8 + 18  # RV32I without `fence` and traps, M, and Zbb
