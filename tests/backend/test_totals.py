"""The report's figures from bytes to bytes, its price of a random word, and its flash."""

import pytest
from elftools.elf.elffile import ELFFile

from helpers.bench import build, duration
from helpers.sources import SIMON, long_simon
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.modes.encase import emit as encase

pytestmark = pytest.mark.quick_on("cortex-m4")


def circuit(*signatures):
    """From signatures such as `f key x -> y`. A port that starts with `+` is public."""
    source = ""
    for signature in signatures:
        (name, *inputs), outputs = (side.split() for side in signature.split("->"))
        taken = ", ".join(
            f"public {p[1:]}: u8" if p[0] == "+" else f"secret {p}: u8" for p in inputs
        )
        made = ", ".join(f"{port}: u8" for port in outputs)
        mixed = " ^ ".join(port.lstrip("+") for port in inputs)
        body = " ".join(f"{port} = ~({mixed});" for port in outputs)
        source += f"export fn {name}({taken}) -> ({made}) {{ {body} }}\n"
    return source


@pytest.mark.parametrize(
    "exports",
    [
        {"f a b -> c d": "a b -> c d"},
        {"f state -> state": "state -> state"},
        {"expand key -> r": "key ->", "enc r p -> c": "p -> c", "dec r c -> p": "c -> p"},
        {"enc key p -> c": "p -> c", "dec key c -> p": "c -> p"},
        {"enc round_keys KEY_2 +nonce -> c": "nonce -> c"},
        {"f keystream monkey +key -> c": "keystream monkey key -> c"},
        {"start key iv -> state": "iv ->", "step state x -> state y": "x -> y"},
        {"expand key -> r digest": "key -> r digest", "enc r p -> c": "r p -> c"},
    ],
    ids=["plain", "fed back", "schedule", "key", "named keys", "no keys", "stream", "no schedule"],
)
def test_which_ports_are_bytes_in_every_call(exports):
    found = build(circuit(*exports)).report["exports"].values()
    ports = [" ".join([*e["total"]["encoded"], "->", *e["total"]["decoded"]]) for e in found]
    assert ports == list(exports.values())


@pytest.mark.parametrize("price", [0, 33])
def test_a_total_is_the_sum_of_its_calls(target, price):
    built = build(SIMON, target=target, random_cost=price, blocks=2)
    export, ports = built.report["exports"]["encrypt"], built.report["ports"]
    calls, total = (
        (ports["plaintext"]["encode"], export, ports["ciphertext"]["decode"]),
        export["total"],
    )
    for figure in ("instructions", "random_bytes"):
        assert total[figure] == sum(call[figure] for call in calls) > export[figure]
    assert (total["cycles"] is None) == (export["cycles"] is None)
    assert duration(total) == sum(map(duration, calls))
    assert built.report["random_cost"] == price
    for each in (export, total):
        assert each["cost"] == duration(each) + price * each["random_bytes"] // 4
    comment = f" * With plaintext_encode, ciphertext_decode: {duration(total)} "
    assert comment in built.files["circuit.h"]


def test_a_kernel_that_reads_a_generator_pays_only_for_its_waits():
    built = build(SIMON, rng="sam4c", random_cost=200)
    export = built.report["exports"]["encrypt"]
    assert export["cost"] == built.paced_cycles("encrypt", 200)
    for each in (export, export["total"]):
        assert each["cycles"] < each["cost"] < each["cycles"] + 50 * each["random_bytes"]


SHARED = SIMON + "export fn again(secret a: u32, secret b: u32) -> (c: u32) { c = f(a) & b; }"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SHARED, {"shares": 3}),
        (long_simon(20), {"optimize": "size", "blocks": 3}),
        ("aes_sbox", {}),
    ],
    ids=["two exports", "loops", "constants"],
)
def test_flash_is_what_the_assembler_gives(target, source, options, tmp_path):
    built = build(source, target=target, **options)
    built.write(tmp_path)
    find_toolchain(target).run(["-c", f"{built.name}_kernel.S", "-o", "kernel.o"], tmp_path)
    with (tmp_path / "kernel.o").open("rb") as file:
        sections = ELFFile(file).iter_sections()
        sizes = [each["sh_size"] for each in sections if each.name.startswith((".text", ".rodata"))]
    # GNU as pads a section to a whole word, and LLVM leaves that to the linker.
    assert built.report["flash_bytes"] == sum(size + -size % 4 for size in sizes)


@pytest.mark.thorough
def test_a_companion_has_the_same_price(monkeypatch):
    class CompiledError(Exception):
        """Spares the slow compile."""

    def stop(_circuit, options):
        raise CompiledError(options.random_cost)

    monkeypatch.setattr(encase, "compile_circuit", stop)
    with pytest.raises(CompiledError, match=r"^7$"):
        build("tet", mode="encase", random_cost=7)
