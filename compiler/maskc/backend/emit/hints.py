"""NAME.hints.json: what `maskc verify` must be told, since no machine code shows it.

No hint is trusted: a wrong one makes a check fail. There are no labelled cut points, so an edit of
the assembly cannot make a hint stale. Besides `format`, which is 1:

- `sources`: the `file` and `text` of each, the main one first, and under `imports` the number of
  the source that each imported name means;
- `define`: the values that `--define` gave;
- `netlist`, only for one: its `format`, the options `reverse`, `rename`, `public` and `top`,
  `by_index` if indices and not declarations order the bits, and the `gates` that Yosys made;
- `modes`, only with one that adds exports: see `ir.circuit.Extension`. Its files import source 0;
- `register_bits`, and `lanes`, the blocks in a word: bit `lanes * slot + block` is in that slot;
- `ports`: for each bit, `word * slots + slot`. An object is an array `[pass][word][register]`;
- `tables`: the network of each, as `inputs`, `products` and `outputs`: see `logic.network`;
- `cones`: for each export, what simplification replaced: see `ir.words.Cone`;
- `sums`, only with sums: for each export, the `gates` that have each `ir.words.SumShape`;
- `fields`, only with products in one: `bytewise` if NEON's multiplier is used, and `limbs`, the
  bits at which Karatsuba's rule stops for each degree;
- `operations`, only with residues: for the symbol of each subroutine, its `ir.modular.WorkArea`.
"""

from __future__ import annotations

from collections import defaultdict

from maskc.backend.link import Kernel
from maskc.hardware.multipliers import limb_bits
from maskc.ir.circuit import Gate
from maskc.ir.words import SumShape
from maskc.support.version import JSON_FORMAT


def make_hints(kernel: Kernel) -> dict[str, object]:
    program, small = kernel.machine.shares.words, kernel.machine.shares.small
    sources = zip(program.circuit.sources, program.circuit.imports, strict=True)
    hints: dict[str, object] = {
        "format": JSON_FORMAT,
        "sources": [{"file": s.label, "text": s.text, "imports": named} for s, named in sources],
        "define": program.circuit.define,
        "register_bits": program.geometry.register_bits,
        "lanes": program.geometry.lanes,
        "ports": program.port_layouts,
        "cones": {
            name: [
                {
                    "leaves": cone.leaves,
                    "roots": cone.roots,
                    "products": cone.network.products,
                    "outputs": cone.network.outputs,
                }
                for cone in simplified.cones
            ]
            for name, simplified in program.simplified.items()
        },
        "tables": [table.network._asdict() for table in program.circuit.tables],
    }
    if any(program.sums.values()):
        hints["sums"] = {name: _by_shape(shapes) for name, shapes in program.sums.items()}
    nodes = (node for export in program.circuit.exports.values() for node in export.nodes)
    if degrees := {node.field.degree for node in nodes if node.field and node.gate is Gate.FIELD}:
        bytewise = program.geometry.bytewise
        limbs = {degree: limb_bits(degree, bytewise, small) for degree in sorted(degrees)}
        hints["fields"] = {"bytewise": bytewise, "limbs": limbs}
    if areas := {each.symbol: each.work for each in kernel.procedures() if each.work}:
        hints["operations"] = {
            symbol: {"kind": kind.value, "modulus": q, "bits": bits, "secret": a, "public": b}
            for symbol, ((kind, q, bits), a, b) in areas.items()
        }
    if extension := program.circuit.extension:
        hints["modes"] = extension._asdict()
    if origin := program.circuit.netlist:
        options = origin.options
        hints["netlist"] = {
            "format": origin.format,
            "reverse": sorted(set(options.reverse)),
            "rename": dict(sorted(options.rename.items())),
            "public": sorted(set(options.public)),
            "top": options.top,
            "gates": origin.gates,
            "by_index": origin.by_index,
        }
    return hints


def _by_shape(shapes: dict[int, SumShape]) -> list[dict[str, object]]:
    gates = defaultdict(list)
    for gate, shape in sorted(shapes.items()):
        gates[shape].append(gate)
    return [
        {"gates": found, "terms": terms, "adder": a and a._asdict(), "public": b and b._asdict()}
        for (terms, a, b), found in gates.items()
    ]
