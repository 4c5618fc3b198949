"""Verify a build: each function alone, then what holds only of all together, and last its claim."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, islice

from maskc.frontend.language import overrides
from maskc.machine.calls.program import Program
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.firmware import Firmware
from maskc.machine.image import Image
from maskc.machine.objections import (
    CLAIM,
    FUNCTION,
    IMAGE,
    MASKING,
    PASSED,
    PORTS,
    SAFETY,
    TRANSITIONS,
    UNFINISHED,
    Objection,
    Undecided,
)
from maskc.machine.stored_build import ENCODE, StoredBuild
from maskc.machine.symbolic.patterns import library_for
from maskc.machine.symbolic.transitions import StorageUse
from maskc.support.errors import plural
from maskc.verify.claims import derive, overstatements
from maskc.verify.examine import Examination, Examiner, needs_first_order
from maskc.verify.image.compare import Comparison, Mismatch
from maskc.verify.masking.exports import Exports
from maskc.verify.pooled import judgement_of
from maskc.verify.ports.c_functions import check_c_functions
from maskc.verify.ports.check import check_port_function
from maskc.verify.results import AS_CLAIMED, VALUES, Checks, Finding, Verification
from maskc.verify.second_proof import ShownLeak, contradictions
from maskc.verify.transitions.exhaustive import Exhaustive, is_small
from maskc.verify.transitions.first_order import FirstOrder
from maskc.verify.transitions.verdicts import SECURE, UNCHECKED, VERDICTS, TransitionJudge

Progress = Callable[[str, float], None]
"""A callback that takes what is being checked, and the fraction of the work that is done."""
WHOLE_BUILD = "all"
_COMPOSING, _JUDGING, _TESTING_PORTS = 0.85, 0.9, 0.95
"""The rough fractions of the work at which these stages begin."""
_FIRST_RELEASE = (
    "This build is of the first release. It was not checked under a linker's veneers, for r9 in "
    "refill, or with one object as two inputs, and may fail there: compile it again."
)
_RUNS = 4
"""How often a function is run in full, at most."""


def verify(
    build: StoredBuild, progress: Progress | None = None, firmware: Firmware | None = None
) -> Verification:
    verifier = _Verifier(build, progress or (lambda *_: None))
    result = verifier.run()
    if firmware:
        verifier.check_image(firmware)
    return result


class _Verifier:
    def __init__(self, build: StoredBuild, progress: Progress) -> None:
        self._build = build
        self._progress = progress
        self._result = Verification(build.name)
        progress("assembling", 0)
        self._toolchain = find_toolchain(build.options.target)
        self._image = Image(build, self._toolchain)
        self._program = Program(build, self._image)
        self._library = library_for(build)

    def run(self) -> Verification:
        if define := self._build.circuit.define:
            self._result.notes.append(overrides.note(define))
        if not self._build.build_id:
            self._result.notes.append(_FIRST_RELEASE)
        examined = {each.function.name: each for each in self._examine_all()}
        examinations = [examined[function.name] for function in self._build.functions]
        self._progress("composition", _COMPOSING)
        words = [e.words for e in examinations if not (e.function.is_refresh or e.is_pooled)]
        exports = Exports(self._build, zip(*words, strict=False))
        whole = Checks()
        if all(words):
            with whole.checking(MASKING):
                exports.check_composition()
        self._record(WHOLE_BUILD, whole, MASKING)
        masked = all(each.status(MASKING) == PASSED for each in (whole, *examinations))
        self._progress("transitions", _JUDGING)
        order = self._build.design.order
        judges = [self._judge(each, exports, order if masked else 0) for each in examinations]
        if masked:
            for each, judge in zip(examinations, judges, strict=True):
                with each.checking(MASKING):
                    judge.check_values()
        if not (masked := masked and all(each.status(MASKING) == PASSED for each in examinations)):
            judges = [replace(judge, value_order=0) for judge in judges]
        for each in examinations:
            self._judge_transitions(each, judges.pop(0), masked)  # and free what it has worked out
            self._add_second_verdict(each)
            self._record(each.function.name, each, SAFETY, FUNCTION, MASKING, TRANSITIONS)
        self._judge_older_model()
        self._check_ports()
        upheld = all(each.status(TRANSITIONS) == PASSED for each in examinations)
        storage_use = StorageUse()
        for each in examinations:
            storage_use.add(each.storage_use)
        self._check_claim(masked, upheld, exports.chain_limit, storage_use)
        self._progress("done", 1)
        return self._result

    def check_image(self, firmware: Firmware) -> None:
        build, result = self._build, self._result
        comparison = Comparison(build, self._image, self._toolchain, firmware)
        found, reported = set(), set()
        for name in (each.name for each in (*build.functions, *build.port_functions)):
            entries = []
            with (checks := Checks()).checking(IMAGE):
                entries = comparison.entries(name)
                for entry in entries:
                    comparison.check(name, entry)
            if entries or checks.objections:
                found.add(name)
                result.checks.setdefault(name, {})[IMAGE] = checks.status(IMAGE)
            for each in (each for each in checks.objections if each.message not in reported):
                reported.add(each.message)
                result.findings.append(self._finding(name, each))
        absent = [name for name in build.circuit.exports if name not in found]
        if len(absent) == len(build.circuit.exports):
            message = f"'{firmware.name}' has no export of this build"
            self._record(WHOLE_BUILD, Checks(objections=[Objection(IMAGE, message)]), IMAGE)
        lacks = f", and no symbol for {', '.join(absent)}" if absent else ""
        result.notes.append(
            f"{firmware.name} has {plural(len(found), 'function')} of the assembly{lacks}. Its "
            "other code, C drivers included, is not checked."
        )

    def _check_ports(self) -> None:
        build = self._build
        known: dict[object, tuple[Checks, list[Objection]]] = {}
        for function in build.port_functions:
            self._progress(function.name, _TESTING_PORTS)
            port, symbol = build.circuit.ports[function.port], f"{build.name}_{function.name}"
            # Ports that are alike have one function under several names.
            entries = (self._image.symbols.get(s) for s in (symbol, f"{symbol}.{build.build_id}"))
            alike = replace(function, name="", port="")
            key = *entries, alike, port.width, port.modulus, port.secret, build.layouts[port.name]
            if key not in known:
                known[key] = checks, leaks = Checks(), []
                with checks.checking(PORTS):
                    leaks += check_port_function(self._program, function, lambda _: None)
            checks, leaks = known[key]
            self._result.leaks += (self._finding(function.name, leak) for leak in leaks)
            self._record(function.name, checks, PORTS)
        in_assembly = {
            function.port for function in build.port_functions if function.kind == ENCODE
        }
        for name in (name for name in build.circuit.ports if name not in in_assembly):
            with (checks := Checks()).checking(PORTS):
                check_c_functions(build, self._image, name)
            self._record(f"{name}_encode", checks, PORTS)

    def _examine_all(self) -> Iterator[Examination]:
        """The longest comes first, while nothing is held of the others."""
        examiner = Examiner(self._program, self._library)
        functions = sorted(self._build.functions, key=lambda each: -each.instructions)
        marks = list(accumulate((_RUNS * each.instructions for each in functions), initial=0))
        name, done, most = "", 0, 0

        def tick(count: int) -> None:
            nonlocal done
            done = min(done + count, most)
            self._progress(name, _COMPOSING * done / (1 + marks[-1]))

        for number, function in enumerate(functions):
            name, done, most = function.name, marks[number], marks[number + 1]
            yield examiner.examine(function, tick)

    def _judge_transitions(
        self, examination: Examination, judge: TransitionJudge, masked: bool
    ) -> None:
        build, claim, name = self._build, self._build.claim, examination.function.name
        # A build with no claim is still told about the first order.
        orders = max(
            build.design.order, claim.transition_order, 1 if build.options.shares > 1 else 0
        )
        orders = min(orders, build.options.shares)
        proof = examination.proof if examination.is_pooled else None
        judgement = judgement_of(build, proof) if proof else judge.judge(orders, build.storage)
        self._result.transitions[name] = judgement.verdicts
        self._result.leaks += (self._finding(name, leak) for leak in judgement.leaks)
        if judge.first_order and judge.first_order.is_exhausted:
            note = f"In {name}, the linear algebra that tests the rule ran out of work."
            self._result.notes.append(note)
        claimed = min(claim.transition_order, orders)
        if masked:  # otherwise the check stays unfinished, and the masking check says why
            with examination.checking(TRANSITIONS):
                if judgement.order < claimed and proof:  # it was asked only about what is claimed
                    judgement.uphold(claimed)
                elif judgement.order < claimed:
                    judge.judge(claimed, claim.transition_model).uphold(claimed)

    def _judge_older_model(self) -> None:
        build, result = self._build, self._result
        orders = range(1, build.claim.transition_order + 1)
        found = (each.get(n, UNCHECKED) for each in result.transitions.values() for n in orders)
        worst = max(found, key=VERDICTS.index, default=UNCHECKED)
        if build.not_yet_hardened and worst != SECURE:
            result.in_todays_model = worst
            result.notes.append(
                build.older_model_note(f"is {worst}" if worst == UNCHECKED else worst)
            )

    def _add_second_verdict(self, examination: Examination) -> None:
        if not (proof := examination.proof):
            return
        if self._build.options.shares == 2:
            verdicts = {VALUES: proof.verdict(values_only=True), TRANSITIONS: proof.verdict()}
            if self._build.required not in ((), self._build.storage):  # the proof saw only those
                verdicts[AS_CLAIMED] = verdicts[TRANSITIONS]
                if verdicts[TRANSITIONS] == SECURE:
                    verdicts[TRANSITIONS] = UNCHECKED
            self._result.first_order[examination.function.name] = verdicts
        if not examination.is_pooled:
            examination.objections += contradictions(self._build, proof)

    def _judge(
        self, examination: Examination, exports: Exports, value_order: int
    ) -> TransitionJudge:
        build, trace, function = self._build, examination.trace, examination.function
        # Beside the rule, all means follow only XOR and AND, and only Boolean shares.
        if trace is None or build.geometry.bytewise or build.circuit.has_residues:
            return TransitionJudge(value_order, examination.rule_check)
        origins = exports.origins(function.inputs)
        first_order = None
        if examination.unmasked and needs_first_order(build):
            unmasked, transitions = examination.unmasked, examination.transitions
            first_order = FirstOrder(build, self._library, unmasked, transitions, origins)
        exhaustive = Exhaustive(build, trace) if is_small(build, function, trace) else None
        made = {port for export in build.circuit.exports.values() for port in export.outputs}
        fresh = origins == [{}] or made.isdisjoint(function.inputs)
        return TransitionJudge(value_order, examination.rule_check, first_order, exhaustive, fresh)

    def _check_claim(
        self, masked: bool, upheld: bool, chain_limit: int, storage_use: StorageUse
    ) -> None:
        build, result = self._build, self._result
        claim = build.claim if upheld else None
        verdicts = result.transitions.values()
        derived = derive(build, masked, chain_limit, verdicts, claim, storage_use)
        result.security = dict(derived)
        # A claim that could not be derived is open, and not refuted, unless a check has failed.
        kind = Undecided if not masked and result.status == UNFINISHED else Objection
        messages = islice(overstatements(build, derived, storage_use), None if masked else 1)
        checks = Checks({CLAIM}, [kind(CLAIM, message) for message in messages])
        self._record(WHOLE_BUILD, checks, CLAIM)

    def _record(self, name: str, checks: Checks, *names: str) -> None:
        self._result.checks.setdefault(name, {}).update({n: checks.status(n) for n in names})
        self._result.findings += (self._finding(name, each) for each in checks.objections)

    def _finding(self, name: str, objection: Objection) -> Finding:
        check, status, message = objection.check, objection.status, objection.message
        locations = tuple(map(self._image.locate, objection.places))
        address = objection.address if isinstance(objection, Mismatch) else None
        witness = objection.witness if isinstance(objection, ShownLeak) else None
        return Finding(check, status, name, message, locations, objection.shares, witness, address)
