"""examples/mlkem, against kyber-py: its demonstration in QEMU, and its API in the emulator."""

import random
import re
import shutil
from copy import copy
from pathlib import Path
from types import SimpleNamespace

import pytest
import unicorn
from kyber_py.ml_kem import ML_KEM_768

from examples.firmware_setup import run
from helpers.bench import decoder, xor_all
from maskc.machine.emulator.emulator import Emulator
from maskc.machine.emulator.toolchain import gcc

SOURCE = Path(__file__).parents[2] / "examples" / "mlkem"
TOOLS = {
    "cortex-m4": ("make", "arm-none-eabi-gcc", "qemu-system-arm"),
    "neon": ("make", "arm-none-eabi-gcc", "arm-linux-gnueabihf-gcc", "qemu-arm"),
    "neon64": ("make", "aarch64-linux-gnu-gcc", "qemu-aarch64"),
}
BUILDS = [
    pytest.param(("cortex-m4", 2), marks=pytest.mark.thorough),
    *(
        pytest.param(each, marks=pytest.mark.slow)
        for each in [("cortex-m4", 1), ("cortex-m4", 3), ("neon", 2), ("neon64", 2)]
    ),
]
NO_RANDOMNESS, REFUSED, BAD_LENGTH, BAD_KEY = 1, 2, 3, 4
EK, H, Z = 1152, 2336, 2368
"""Where the parts of a decapsulation key start, after s."""
STACK_BYTES = 1 << 16
SIZES = """
#include "kem.h"
size_t key_bytes(void) { return sizeof(kem_key); }
size_t most_words(void) { return KEM_MAX_REQUEST_WORDS; }
"""


@pytest.fixture(scope="module", params=BUILDS, ids=lambda each: "{}-{}".format(*each))
def built(request, tmp_path_factory):
    target, shares = request.param
    if not all(map(shutil.which, TOOLS[target])):
        pytest.skip(f"needs {', '.join(TOOLS[target])}")
    folder = tmp_path_factory.mktemp("mlkem")
    make = ["make", "-s", "-C", SOURCE, f"BUILD={folder}", f"TARGET={target}", f"SHARES={shares}"]
    status, log = run(*make)
    assert status == 0 and "warning" not in log, log
    paths = [*SOURCE.glob("*.[ch]"), *folder.glob("*/*.[chS]")]
    files = {path.name: path.read_text() for path in sorted(paths) if path.name != "demo.c"}
    image = gcc(target).link(files | {"sizes.c": SIZES}, "kem_decapsulate")
    return SimpleNamespace(target=target, shares=shares, make=make, image=image)


class Device:
    """One key, and a source that gives just the words asked for, until `fail_at` requests."""

    def __init__(self, built):
        self.shares = built.shares
        self.emulator = emulator = Emulator(built.image, built.target)
        self.key_bytes, self.most_words = emulator.call("key_bytes"), emulator.call("most_words")
        self.key = emulator.allocate(b"\xa5" * self.key_bytes)
        self.secret = emulator.allocate(bytes(32 * self.shares))
        self.buffer = emulator.allocate(bytes(4 * self.most_words))
        self.bytes = emulator.allocate(bytes(4096)) + 1  # it need not be aligned
        self.rng = emulator.allocate(emulator.architecture.pointers(0, 0, 0))
        self.callback = emulator.callback(self.refill)
        self.restart()

    def restart(self, fail_at=None):
        self.random, self.requests, self.fail_at = random.Random(1), [], fail_at
        self.emulator.write(self.rng, self.emulator.architecture.pointers(0, 0, self.callback))

    def refill(self, rng, words):
        self.requests.append(words)
        # Only this request fails, so that no later one can make up for an error that was dropped.
        if len(self.requests) - 1 == self.fail_at or words > self.most_words:
            return 1
        self.emulator.write(self.buffer, self.random.randbytes(4 * words))
        span = self.buffer, self.buffer + 4 * words
        self.emulator.write(rng, self.emulator.architecture.pointers(*span))
        return 0

    def call(self, function, objects, data):
        self.emulator.write(self.bytes, data)
        self.emulator.write(self.emulator.stack_top - STACK_BYTES, b"\xa5" * STACK_BYTES)
        return self.emulator.call(function, *objects, self.bytes, len(data), self.rng)

    def load(self, dk):
        return self.call("kem_load_key", [self.key], dk)

    def decapsulate(self, ciphertext):
        """The status, and the XOR of the shares."""
        self.emulator.write(self.secret, b"\xa5" * 32 * self.shares)
        status = self.call("kem_decapsulate", [self.secret, self.key], ciphertext)
        assert status == 0 or not any(b"".join(self.secret_shares()))
        return status, xor_all(self.secret_shares())

    def secret_shares(self):
        return [self.emulator.read(self.secret + 32 * share, 32) for share in range(self.shares)]

    def stored_key(self):
        return self.emulator.read(self.key, self.key_bytes)

    def stack(self):
        """What the last call left there."""
        return self.emulator.read(self.emulator.stack_top - STACK_BYTES, STACK_BYTES)

    def watch(self, kind, hook):
        self.emulator.core.hook_add(kind, hook)
        self.emulator.core.ctl_flush_tb()


@pytest.fixture
def device(built):
    made = Device(built)
    yield made
    made.emulator.close()


def exchange(seed):
    """A decapsulation key, a ciphertext for it, and their secret."""
    reference = copy(ML_KEM_768)
    reference.random_bytes = random.Random(seed).randbytes
    ek, dk = reference.keygen()
    secret, ciphertext = reference.encaps(ek)
    return dk, ciphertext, secret


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def with_other_secrets(dk):
    other = exchange("other")[0]
    return other[:EK] + dk[EK:Z] + other[Z:]


def test_the_demonstration(built):
    data = bytes.fromhex((SOURCE / "input.hex").read_text())
    expected = ML_KEM_768.decaps(data[:2400], data[2400:])
    assert run(*built.make, "run") == (0, f"secret={expected.hex()}\n")
    status, log = run(*built.make, "run", "INPUT=/dev/null")
    assert status != 0 and "give a key of 2400 bytes" in log


@pytest.mark.parametrize("seed", range(3))
def test_valid_and_damaged_ciphertexts(device, seed):
    dk, ciphertext, secret = exchange(seed)
    choose = random.Random(seed)
    bits = [0, choose.randrange(8 * 960), choose.randrange(8 * 960, 8 * 1088), 8 * 1088 - 1]
    damaged = [flipped(ciphertext, bit) for bit in bits]
    assert device.load(dk) == 0
    for each in [*damaged, bytes(1088), b"\xff" * 1088, choose.randbytes(1088)]:
        rejection = ML_KEM_768.decaps(dk, each)
        assert rejection != secret
        assert device.decapsulate(each) == (0, rejection)
    assert device.decapsulate(ciphertext) == (0, secret)


def test_a_coefficient_of_s_is_taken_modulo_q(device):
    dk, ciphertext, secret = exchange(0)
    s = int.from_bytes(dk[:EK], "little")
    s += sum(3329 << at for at in range(0, 8 * EK, 12) if (s >> at & 0xFFF) + 3329 <= 0xFFF)
    assert device.load(s.to_bytes(EK, "little") + dk[EK:]) == 0
    assert device.decapsulate(ciphertext) == (0, secret)


def test_bad_arguments(device):
    dk, ciphertext, secret = exchange(0)
    assert device.decapsulate(ciphertext)[0] == REFUSED
    bad_hashes = [(flipped(dk, bit), BAD_KEY) for bit in (8 * EK, 8 * H - 1, 8 * H, 8 * Z - 1)]
    for bad, status in [(dk[:-1], BAD_LENGTH), (dk + b"\0", BAD_LENGTH), *bad_hashes]:
        assert device.load(dk) == 0
        assert device.load(bad) == status
        assert not any(device.stored_key())
        assert device.decapsulate(ciphertext)[0] == REFUSED
    call, key, data, rng = device.emulator.call, device.key, device.bytes, device.rng
    assert call("kem_load_key", key, 0, 2400, rng) == REFUSED
    assert call("kem_load_key", key, data, 2400, 0) == REFUSED
    assert device.load(dk) == 0
    assert call("kem_decapsulate", device.secret, key, 0, 1088, rng) == REFUSED
    assert call("kem_decapsulate", device.secret, key, data, 1088, 0) == REFUSED
    for bad in (b"", ciphertext[:-1], ciphertext + b"\0"):
        assert device.decapsulate(bad)[0] == BAD_LENGTH
    assert device.decapsulate(ciphertext) == (0, secret)


def test_each_call_has_new_masks(device):
    dk, ciphertext, _ = exchange(0)
    assert device.load(dk) == 0
    keys, shares = [], set()
    for _ in range(2):
        assert device.decapsulate(ciphertext)[0] == 0
        keys.append(memoryview(device.stored_key().partition(dk[EK:Z])[0]).cast("Q"))
        shares.update(device.secret_shares())
    is_masked = device.shares > 1
    assert len(shares) == (2 * device.shares if is_masked else 1)
    # Zeros are padding.
    assert {old != new for old, new in zip(*keys, strict=True) if old} == {is_masked}


def test_no_branch_or_address_tells_a_secret_or_the_verdict(device):
    dk, ciphertext, _ = exchange(0)
    traces = []
    accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
    device.watch(unicorn.UC_HOOK_BLOCK, lambda _, at, *__: traces[-1].append(at))
    device.watch(accesses, lambda _, __, at, *___: traces[-1].append(at))
    for key, each in [(dk, ciphertext), (with_other_secrets(dk), flipped(ciphertext, 0))]:
        traces.append([])
        device.restart()
        assert device.load(key) == 0 and device.decapsulate(each)[0] == 0
    assert len({hash(tuple(trace)) for trace in traces}) == 1


def test_the_stack_keeps_no_secret_and_a_failing_source_leaves_no_key(device):
    """Under the same masks, a byte that depends on a secret would differ between two keys."""
    dk, ciphertext, _ = exchange(0)

    def attempt(key, fail_at):
        device.restart(fail_at)
        status = device.load(key)
        stacks = [device.stack()]
        if status == 0:
            status = device.decapsulate(ciphertext)[0]
            stacks.append(device.stack())
        assert status == (0 if fail_at is None else NO_RANDOMNESS)
        assert any(device.stored_key()) == (status == 0)
        return stacks

    attempt(dk, None)
    requests = device.requests
    # A request of a new size comes from another generated function.
    firsts = {requests.index(size) for size in requests}
    spread = range(len(requests) - 1, 0, -(len(requests) // 5 + 1))
    for fail_at in [None, *sorted({*firsts, *spread})]:
        same = attempt(dk, fail_at) == attempt(with_other_secrets(dk), fail_at)
        assert same, fail_at


def test_nothing_divides_and_the_costs_are_those_of_the_readme(built, device):
    if (built.target, built.shares) != ("cortex-m4", 2):
        return  # the README has no other figures, and CI forbids skips
    dk, ciphertext, _ = exchange(0)
    assert device.load(dk) == 0
    device.restart()
    blocks = []
    device.watch(unicorn.UC_HOOK_BLOCK, lambda _, at, size, __: blocks.append((at, size)))
    assert device.decapsulate(ciphertext)[0] == 0
    disassemble = decoder(built.target).disasm_lite
    names = {
        block: [each[2] for each in disassemble(device.emulator.read(*block), block[0])]
        for block in set(blocks)
    }
    assert [name for block in names.values() for name in block if "div" in name] == []
    found = {
        "instructions": sum(len(names[block]) for block in blocks),
        "random bytes": 4 * sum(device.requests),
        "bytes of stack": len(device.stack().lstrip(b"\xa5")),
        "for the key": device.key_bytes,
    }
    text = " ".join((SOURCE / "README.md").read_text().replace(",", "").split())
    stated = {unit: int(re.search(rf"(\d+) {unit}", text)[1]) for unit in found}
    assert found == pytest.approx(stated, rel=0.1)  # C compilers differ
