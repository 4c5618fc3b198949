"""Generated files against real assemblers, compilers and linkers."""

import io
import re

import pytest
from elftools.elf.elffile import ELFFile

import maskc
from helpers.bench import Bench, build
from helpers.sources import SIMON, long_simon, outputs
from maskc.backend import link
from maskc.backend.code import Op, Opcode
from maskc.backend.targets.cortex_m0plus.linkage import ARMV6_M
from maskc.backend.targets.neon64.convention import AARCH64
from maskc.backend.targets.rv32.linkage import ILP32
from maskc.backend.targets.thumb.convention import THUMB

pytestmark = pytest.mark.quick_on("cortex-m4")

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror"]
only_aarch32 = pytest.mark.parametrize("target", ["cortex-m4", "neon"])
CALLER = """
#include "circuit.h"
#include "circuit.h"
#ifdef __cplusplus
extern "C"
#endif
int caller(maskc_rng *rng, uint8_t *bytes)
{
    MASKC_ALIGNED static uint32_t pool[CIRCUIT_MAX_REQUEST_WORDS];
    circuit_key_t key;
    circuit_plaintext_t plaintext;
    circuit_ciphertext_t ciphertext;
    if (circuit_key_encode(&key, bytes, rng) || circuit_key_refresh(&key, rng)
        || circuit_plaintext_encode(&plaintext, bytes + 16, rng)
        || circuit_encrypt(&ciphertext, &key, &plaintext, rng))
        return 1;
    circuit_ciphertext_decode(bytes, &ciphertext);
    return (int)pool[0];
}
"""


def run_caller(bench, symbol="caller"):
    data = bench.emulator.allocate(bytes(range(16)) + bytes.fromhex("0011223344556677"))
    assert bench.emulator.call(symbol, bench.rng(), data) == 0
    return bench.emulator.read(data, 8).hex()


def compile_only(toolchain, folder, files, name, flags):
    for file, text in files.items():
        (folder / file).write_text(text)
    return toolchain.run(["-O2", "-ffreestanding", *flags, "-c", name, "-o", "out.o"], folder)


@pytest.mark.parametrize(
    ("source", "shares"), [("aes_sbox", 8), (long_simon(40), 3)], ids=["sbox", "simon"]
)
@pytest.mark.sampled(quick=1, more=2)
def test_each_assembler_gives_the_reported_size_and_the_right_result(
    each_toolchain, target, source, shares
):
    bench = Bench(build(source, target=target, shares=shares), each_toolchain, flags=STRICT)
    [(export, facts)] = bench.report["exports"].items()
    bench.check(export)
    symbols = ELFFile(io.BytesIO(bench.image)).get_section_by_name(".symtab").iter_symbols()
    name = f"{bench.build.name}_{export}"
    sections = bench.build.files[f"{bench.build.name}_kernel.S"].split(".section ")
    code = "".join(each for each in sections if each.startswith(f".text.{name}"))
    constants = re.findall(r"constants\.\w+", code)
    own = [s for s in symbols if s.name.split(".")[0] == name or s.name in constants]
    assert sum(symbol["st_size"] for symbol in own) == facts["code_bytes"]


@only_aarch32
@pytest.mark.parametrize("abi", ["soft", "softfp", "hard"])
@pytest.mark.sampled(quick=3)
def test_links_under_every_float_abi(gcc, target, abi):
    unit = "neon" if target == "neon" else "fpv4-sp-d16"
    flags = [f"-mfloat-abi={abi}", f"-mfpu={unit}", "-Wl,--fatal-warnings", *STRICT]
    extra = {"caller.c": CALLER + "float twice(float x) { return x; }"}
    assert run_caller(Bench(build(SIMON, target=target), gcc, extra, flags)) == "db2176a68f8fe30d"


@only_aarch32
@pytest.mark.parametrize("abi", ["soft", "hard"])
def test_an_object_assembled_for_one_abi_links_with_another(gcc, target, tmp_path, abi):
    files = build(SIMON, target=target).files | {
        "caller.c": CALLER + "float same(float x) { return x; }"
    }
    other = "hard" if abi == "soft" else "soft"
    compile_only(gcc, tmp_path, files, "circuit_kernel.S", [f"-mfloat-abi={abi}"])
    link_flags = ["-nostdlib", "-Wl,-e,caller,--fatal-warnings", "-O2", f"-mfloat-abi={other}"]
    assert gcc.run([*link_flags, "caller.c", "circuit.c", "out.o"], tmp_path) == ""


@pytest.mark.parametrize(
    ("target", "cpu"),
    [
        *(("cortex-m4", f"cortex-m{n}") for n in (3, 7, 33)),
        *(("neon", f"cortex-a{n}") for n in (9, 53)),
        *(("neon64", f"cortex-a{n}") for n in (35, 72)),
    ],
)
def test_assembles_for_other_cores(gcc, target, tmp_path, cpu):
    files = build(long_simon(40), target=target).files
    assert compile_only(gcc, tmp_path, files, "circuit_kernel.S", [f"-mcpu={cpu}"]) == ""


@pytest.mark.parametrize(("scheme", "shares"), [("isw", 1), ("isw", 2), ("bdf", 32)])
@pytest.mark.parametrize("standard", ["c99", "c17"])
@pytest.mark.sampled(quick=4, more=2)
def test_c_is_clean(each_toolchain, target, tmp_path, standard, scheme, shares):
    files = build(SIMON, target=target, scheme=scheme, shares=shares).files
    assert (
        compile_only(each_toolchain, tmp_path, files, "circuit.c", [f"-std={standard}", *STRICT])
        == ""
    )


@pytest.mark.usefixtures("with_cpp")
@pytest.mark.sampled(quick=2)
def test_usable_from_cpp(gcc, target, tmp_path):
    files = build(SIMON, target=target).files
    flags = ["-x", "c++", "-std=c++11", "-fno-exceptions", *STRICT]
    compile_only(gcc, tmp_path, files | {"caller.c": CALLER}, "caller.c", flags)
    bench = Bench(build(SIMON, target=target), gcc, flags=[str(tmp_path / "out.o")])
    assert run_caller(bench) == "db2176a68f8fe30d"


def test_ignoring_a_result_warns(each_toolchain, tmp_path):
    careless = '#include "circuit.h"\nvoid f(circuit_key_t *k) { circuit_key_refresh(k, 0); }'
    files = build(SIMON).files | {"careless.c": careless}
    with pytest.raises(maskc.MaskcError, match="unused-result"):
        compile_only(each_toolchain, tmp_path, files, "careless.c", STRICT)


@pytest.mark.sampled(quick=1, more=2)
def test_two_builds_in_one_program(each_toolchain, target):
    first, second = build(SIMON, target=target), build(SIMON, target=target, shares=5, name="other")
    assert first.files["maskc.h"] == second.files["maskc.h"] == build(SIMON).files["maskc.h"]
    other = (
        CALLER.replace("circuit", "other").replace("CIRCUIT", "OTHER").replace("caller", "second")
    )
    bench = Bench(first, each_toolchain, second.files | {"caller.c": CALLER + other}, STRICT)
    assert run_caller(bench) == run_caller(bench, "second") == "db2176a68f8fe30d"


SHORT_BRANCHES = {
    "cortex-m4": (THUMB.conditional_range, "nop.w", "b.w"),
    "cortex-m0plus": (ARMV6_M.jump_range, "nop; nop", "bl"),
    "rv32": (ILP32.conditional_range, "nop", "j"),
    "neon": (THUMB.conditional_range, "nop.w", "b.w"),
    "neon64": (AARCH64.conditional_range, "nop", "b"),
}
"""Their range, four bytes of padding, and the jump that a longer loop takes."""


@pytest.mark.parametrize("distance", [-2048, 2048])
@pytest.mark.sampled(quick=0, more=5, small=(0, 4))
def test_a_loop_on_either_side_of_a_conditional_branch_s_range(
    each_toolchain, target, monkeypatch, distance
):
    """Real code of a megabyte would take long to compile, so the loop is padded."""
    reach, nop, jump = SHORT_BRANCHES[target]
    filler = Opcode(f".rept {{k}}\n{nop}\n.endr", size=reach + distance)
    original = link._Linker._call

    def padded(linker, call):
        padding = [Op(filler, immediate=filler.size // 4)] * (call.routine.name == "encrypt.1")
        return original(linker, call) + padding

    source = long_simon(18).replace("key[i % 4]", "key[0]")
    monkeypatch.setattr(link._Linker, "_call", padded)
    bench = Bench(build(source, target=target, shares=1), each_toolchain)
    text = bench.build.files["circuit_kernel.S"]
    assert bool(re.search(rf"\b{jump} \.L\S+loop", text)) == (distance > 0)
    assert ".rept" in text
    bench.check("encrypt")


def test_awkward_names_are_only_names(each_toolchain, target, tmp_path):
    path = tmp_path / "a*" / 'x "*?? é\\\n#error.mc'
    path.parent.mkdir()
    (path.parent / "lib.mc").write_text("fn linux(x: u8) -> u8 { return x & (x <<< 1); } // */ ??/")
    (tmp_path / "a*" / "b*").mkdir()
    (tmp_path / "a*" / "b*" / "c.mc").write_text("fn unix(x: u8) -> u8 { return ~x & (x >> 1); }")
    path.write_text(
        'import linux from "lib.mc"; import unix from "b*/c.mc";\n'
        "export fn return_(secret int: u8, secret rng: u8, public r0: u8, secret in: u8)\n"
        "  -> (port: u8, state: u8, NULL: u8) {\n"
        "  port = linux(int) ^ rng; /* */ state = r0 ^ in; NULL = unix(in); // */ ' \\\n}"
    )
    built = maskc.compile(path, maskc.Options(target=target))
    assert all(text.isascii() for text in built.files.values())
    Bench(built, each_toolchain, flags=[*STRICT, "-std=c99"]).check("return_")


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (outputs("x").replace("fn f", "fn x_encode"), None, "would both define circuit_x_encode"),
        (outputs("x").replace("fn f", "fn o_t"), None, "would both define circuit_o_t"),
        (outputs("x").replace("fn f", "fn t"), "uint32", "reserved"),
        (outputs("x").replace("fn f", "fn MAX_REQUEST_WORDS"), "A", "would both define"),
        (outputs("x"), "maskc", "reserved"),
        (outputs("x"), "maskc_chacha8", "reserved"),
        (outputs("x"), "maskc_chacha20", "reserved"),
        (outputs("x"), "MASKC_ChaCha20", "reserved"),
        (outputs("x").replace("fn f", "fn block"), "maskc_chacha20_internal", "reserved"),
        (outputs("x"), "a" * 300, "characters long"),
        (outputs("x"), "stdint", "would hide"),
        (outputs("x"), "../up", "not a C identifier"),
    ],
)
def test_names_that_would_collide_are_refused(source, name, message):
    with pytest.raises(maskc.MaskcError, match=message):
        build(source, name=name)
