"""The compiler: one list of passes, and the loop that runs, checks and prints them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from maskc.backend import blocks
from maskc.backend import printer as show_code
from maskc.backend.blocks import MachineProgram
from maskc.backend.emit.c_names import build_name, check_prefixes_are_free
from maskc.backend.emit.files import emit
from maskc.backend.link import link
from maskc.backend.targets import target_for
from maskc.checks.allocation import check_allocation
from maskc.checks.packing import check_packing
from maskc.checks.ports import check_ports
from maskc.checks.selection import check_selection
from maskc.checks.sharing import check_sharing
from maskc.checks.size import check_netlist_size, check_operations
from maskc.hardware.registers import RegisterFile
from maskc.ir import printer as show_ir
from maskc.ir.circuit import Circuit, Export
from maskc.ir.shares import ShareProgram
from maskc.ir.words import Geometry, WordProgram
from maskc.options import Options, usual_scheme
from maskc.passes import printer as show_plan
from maskc.passes.arithmetic.lower import lower_sums
from maskc.passes.by_packing import choose_lanes, choose_layouts, choose_state
from maskc.passes.fields.lower import lower_fields
from maskc.passes.gates.simplify import simplify
from maskc.passes.gates.widen import widen
from maskc.passes.layout.geometry import choose_geometry, free_slots, slots_for_sums
from maskc.passes.pairing.pair_products import pair_products
from maskc.passes.ports.functions import add_port_functions
from maskc.passes.products.choose import cheapest_with_refreshes, favours_whole_products, variants
from maskc.passes.products.prices import Prices
from maskc.passes.regions import Plan, plan_regions
from maskc.passes.shares.share import share
from maskc.passes.words.pack import pack
from maskc.security.composition.check import check_composition
from maskc.security.schemes import preferred_design
from maskc.support.deep_stack import deep_stack
from maskc.support.errors import MaskcError, suggest

Progress = Callable[[str, float], None]
"""Is called as each pass starts, with its name and the fraction of the passes that are done."""
_KEPT = ("refresh", "allocate")


@dataclass(frozen=True)
class Pass:
    name: str
    run: Callable[[Any], Any]
    show: Callable[[Any], Iterator[str]]
    check: Callable[[Any], None] | None = None
    """Checks the result of this pass, and of those before it that have no checker of their own."""


def blocks_per_register(circuit: Circuit, options: Options) -> int:
    """How many blocks fill the words of a circuit. One-bit gates fill them with no help."""
    machine = _machine(replace(options, blocks=1))
    exports = circuit.exports.values()
    geometry = choose_geometry(exports, *machine, slots_for_sums(exports, *machine))
    return geometry.lanes if geometry.slots > 1 or options.blocks > 1 else 1


def _machine(options: Options) -> tuple[RegisterFile, int, int]:
    """The registers, how many shares one holds, and the number of blocks."""
    design, file = preferred_design(options), target_for(options).file
    # Of the gadgets, only ISW is proved for products other than the AND.
    file = file._replace(multiplies=file.multiplies and usual_scheme(options.scheme) == "isw")
    return file, design.shares if design.packed else 1, options.blocks


def passes(options: Options, name: str) -> tuple[Pass, ...]:
    """`options` leave nothing to `auto` but the refresh policy: see `choices`."""
    target = target_for(options)
    registers, small = target.file.size, options.optimize == "size"
    design = preferred_design(options)
    machine = _machine(options)

    def geometry(circuit: Circuit, exports: Iterable[Export]) -> Geometry:
        return choose_geometry(
            exports, *machine, slots_for_sums(circuit.exports.values(), *machine)
        )

    def plan(circuit: Circuit) -> Plan:
        return plan_regions(circuit, geometry(circuit, circuit.exports.values()), small)

    def fields(plan: Plan) -> Plan:
        return lower_fields(
            plan, options, favours_whole_products(plan.geometry, options, registers)
        )

    def fill_words(plan: Plan) -> Plan:
        # Unmasked, an AND costs less than moving its bits.
        wide = widen(plan, free_slots(plan.geometry, *machine) if design.shares > 1 else 1)
        if plan.geometry.natural:
            return wide
        exports = (outline.export for outline in wide.outlines.values())
        return replace(wide, geometry=geometry(plan.circuit, exports))

    def prices(plan: Plan) -> Prices:
        return Prices(plan.geometry, options, registers)

    def state(plan: Plan) -> Plan:
        price = prices(plan).word
        return choose_state(choose_lanes(plan, options.blocks, price), options.blocks, price)

    return (
        Pass("circuit", lambda circuit: circuit, show_ir.circuit, check_netlist_size),
        Pass("regions", plan, show_plan.regions),
        Pass("fields", fields, show_plan.gates),
        Pass("simplify", simplify, show_plan.gates),
        Pass("sums", lambda plan: lower_sums(plan, *prices(plan).in_adders()), show_plan.gates),
        Pass("widen", fill_words, show_plan.gates),
        Pass("state", state, show_plan.gates),
        Pass("layout", lambda plan: choose_layouts(plan, prices(plan).word), show_plan.layout),
        Pass("words", pack, show_ir.words),
        Pass(
            "products",  # the last to merge operations
            lambda words: variants(words, options, registers),
            lambda programs: show_ir.words(programs[0]),
        ),
        Pass(
            "refresh",
            lambda programs: cheapest_with_refreshes(programs, options, registers),
            show_ir.words,
            _composes,
        ),
        Pass("pairs", pair_products, show_ir.words),  # keeps only what passes that same check
        Pass("shares", lambda words: share(words, options, registers), show_ir.shares),
        Pass(
            "ports",
            lambda code: add_port_functions(code, options, registers),
            show_ir.shares,
            lambda code: _shares(code, options),
        ),
        Pass(
            "select",
            lambda code: blocks.select_all(code, target, options),
            show_code.selected,
            _selects,
        ),
        Pass("reorder", blocks.reorder_all, show_code.selected),
        Pass("spread", blocks.spread_all, show_code.selected),
        Pass("spill", blocks.spill_all, show_code.spilled),
        Pass("schedule", blocks.schedule_all, show_code.spilled),
        Pass("allocate", blocks.assign_all, show_code.assigned, _allocates),
        Pass("assembly", lambda code: emit(link(code, name), options), show_code.assembly),
    )


class Compilation:
    """One run of the passes, which can stop after any stage and go on later."""

    def __init__(self, circuit: Circuit, options: Options, progress: Progress | None) -> None:
        name = build_name(circuit, options.name)
        if options.generator:
            check_prefixes_are_free(circuit, name, ("trng",), f"--rng {options.rng}")
        self.options = options
        self._progress = progress
        self._passes = passes(options, name)
        self._done = 0
        self._latest: Any = circuit
        self._kept: dict[str, Any] = {}

    @deep_stack()
    def after(self, stage: str) -> Any:
        """The result of a stage that is the latest, is still to come, or is one of `_KEPT`."""
        wanted = self._passes[: self.number(stage) + 1]
        for step in wanted[self._done :]:
            if self._progress:
                self._progress(step.name, self._done / len(wanted))
            self._latest, self._done = step.run(self._latest), self._done + 1
            if step.check:
                step.check(self._latest)
            if step.name in _KEPT:
                self._kept[step.name] = self._latest
        return self._latest if len(wanted) == self._done else self._kept[stage]

    @deep_stack()
    def show(self, stage: str) -> str:
        lines = self._passes[self.number(stage)].show(self.after(stage))
        return "".join(f"{line}\n" for line in lines)

    def number(self, stage: str) -> int:
        if stage not in (names := [step.name for step in self._passes]):
            hint = suggest(stage, names, f"the stages are {', '.join(names)}")
            raise MaskcError(f"there is no stage named '{stage}'", hint)
        return names.index(stage)


def _composes(program: WordProgram) -> None:
    check_packing(program)
    # If nothing was inserted, the analysis has just passed this very program.
    if program.refreshing.reasons or program.circuit.reveals:
        check_composition(program)


def _shares(program: ShareProgram, options: Options) -> None:
    check_operations(program)
    check_sharing(program)
    check_ports(program, options)


def _selects(program: MachineProgram) -> None:
    program.pooled.check_values()
    for block, code in program.selected.items():
        check_selection(block, code)


def _allocates(program: MachineProgram) -> None:
    checked: set[int] = set()
    for function, assigned in program.assigned.items():
        for block, code in assigned.items():
            if id(code) in checked:
                continue
            checked.add(id(code))
            draws, frame = program.spilled[block].draws, program.frames[function]
            check_allocation(program.selected[block], code, draws, frame, program.target)
