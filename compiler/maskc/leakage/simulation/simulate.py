"""From a build or a description, and a user's choices to a campaign of simulated traces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from maskc.leakage.campaign import Campaign
from maskc.leakage.settings import DISTANCE, WEIGHT, Analysis, CodeChoice, Simulation, Window
from maskc.leakage.simulation.code import Code
from maskc.leakage.simulation.export import ChosenExport, chosen_build
from maskc.leakage.simulation.function import DescribedFunction
from maskc.leakage.simulation.mode import ModeCall
from maskc.leakage.simulation.recording import Change, Recording
from maskc.leakage.simulation.stimulus import Inputs, Stimulus
from maskc.leakage.simulation.tape import Player, Tape, TapeWriter
from maskc.leakage.traces import FIXED, RANDOM, Batch, batch_size, chunks
from maskc.machine.foreign.description import is_description
from maskc.machine.script import Script
from maskc.machine.stored_build import StoredBuild
from maskc.security.storage import MODELS
from maskc.support.errors import MaskcError, suggest

DEFAULT_SNR = 10.0
"""This is far above a real chip's SNR, so that few traces show what leaks."""
_SNR_OF_A_CHIP = 0.05
"""The bounds' default: the SNR that Journault and Standaert (2017) measured on a Cortex-M4."""


@dataclass(frozen=True)
class SimulatedTraces:
    """A tape's leakage on fresh inputs, with Gaussian noise.

    Each batch is drawn on request, from the seed and the number of its first trace.
    """

    tape: Tape
    stimulus: Stimulus
    count: int
    window: range
    """The samples that the tape covers. No others are ever asked for."""
    noise: NDArray[np.float32]
    """The standard deviation of the noise, for each sample of the window."""
    seed: int

    @property
    def known_bits(self) -> int:
        return self.stimulus.register.bits

    def batches(self, traces: range, samples: range) -> Iterator[Batch]:
        first = self.window.start
        player = Player(self.tape, range(samples.start - first, samples.stop - first))
        for part in chunks(traces, batch_size(len(samples))):
            count, fixed = len(part), part.stop // 2 - part.start // 2
            generator = np.random.default_rng([self.seed, len(samples), part.start])
            values = generator.standard_normal((len(samples), count), np.float32)
            values *= self.noise[samples.start - first : samples.stop - first, None]
            known = player.play(Inputs(self.stimulus, generator, count, fixed), values)
            words = np.stack(known, axis=1).astype(known[0].dtype.newbyteorder("<"))
            bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            labels = np.repeat(np.array([FIXED, RANDOM], np.uint8), (fixed, count - fixed))
            yield Batch(values, labels, bits.T)


ScriptFor = Callable[[StoredBuild, str, Mapping[str, str]], Script]
"""Gives the calls of a build's mode, from the user's inputs in hex."""


def simulate(
    choice: CodeChoice,
    simulation: Simulation,
    analysis: Analysis,
    script_for: ScriptFor | None = None,
) -> Campaign:
    code = _chosen_code(choice, simulation, script_for)
    simulation = replace(simulation, model=_model(code, simulation))
    storage = _storage(code, simulation)
    random_shares = _random_shares(code, simulation)
    ports, varied, fixed = code.classes(simulation)
    recording = code.record(storage, analysis.window)
    window = _window(recording, analysis.window)
    snr = analysis.snr or DEFAULT_SNR
    # A uniform register's weight has a variance of a quarter for each bit.
    noise = np.full(len(window), sqrt(code.register.bits / 4 / snr / analysis.average), np.float32)
    if simulation.average_repeats:
        repeats = code.record(storage, Window()).repeats()
        noise /= np.sqrt(
            [max(1, repeats[each.leaked]) for each in recording.samples[: len(window)]]
        )
    tape = TapeWriter(recording).write(known=_widest(recording))
    inputs = Stimulus(code.register, code.shares, random_shares, ports, recording.tests)
    count = simulation.count or _default_count(len(window))
    traces = SimulatedTraces(tape, inputs, count, window, noise, simulation.seed)
    control = replace(traces, stimulus=replace(inputs, random_shares=1))
    claimed = _claimed_order(code, storage)
    if simulation.random_shares:
        claimed = (claimed + 1) * random_shares // code.shares - 1
    if code.shares > 1:
        claimed = max(claimed, 1)  # masks that leak at order 1 are useless, whatever the claim
    return Campaign(
        name=code.name,
        traces=traces,
        window=window,
        claimed_order=claimed if analysis.order is None else analysis.order,
        setup={
            **code.setup(),
            "model": simulation.model,
            "storage": storage,
            "extent": _extent(recording, choice.rounds, analysis),
            "snr": snr,
            "average": analysis.average,
            "seed": simulation.seed,
            "masks_off": simulation.masks_off,
            "random_shares": simulation.random_shares,
            "varied": varied,
            "fixed": {port: value.hex() for port, value in fixed.items()},
        },
        notes=_notes(code, simulation, storage),
        untested=_untested(code, storage),
        locate=lambda sample: code.locate(recording.samples[sample - window.start]),
        control=control if random_shares > 1 else None,
        unmasked=random_shares == 1,
        snr=analysis.snr or _SNR_OF_A_CHIP,
        encoding=code.encoding(),
        operations=code.operations(recording),
        weakened_by=_weakened_by(code, simulation, storage),
    )


def _chosen_code(choice: CodeChoice, simulation: Simulation, script_for: ScriptFor | None) -> Code:
    if is_description(choice.folder):
        return DescribedFunction(choice, simulation)
    build, mode = chosen_build(choice), choice.entry or ""
    if script_for and mode in build.options.modes and mode not in build.circuit.exports:
        return ModeCall(choice.folder, build, mode, script_for(build, mode, simulation.fixed))
    return ChosenExport(choice, build)


def _default_count(samples: int) -> int:
    """As many traces as take under a minute, rounded to one digit."""
    count = max(10_000, min(1_000_000, 500_000_000 // samples))
    return round(count, 1 - len(str(count)))


def _model(code: Code, simulation: Simulation) -> str:
    """The default is Hamming distance if the build claims its whole order against transitions."""
    is_hardened = code.claim.transition_order >= code.claim.order > 0
    return simulation.model or (DISTANCE if is_hardened or simulation.storage else WEIGHT)


def _storage(code: Code, simulation: Simulation) -> list[str] | None:
    """The kinds of storage that leak, by default those of the claim. None for Hamming weight."""
    if simulation.model != DISTANCE:
        return None
    target = code.target
    usual, known = MODELS[target].default, MODELS[target].strict
    for kind in simulation.storage:
        if kind not in known:
            hint = suggest(kind, known, f"the kinds are {', '.join(known)}")
            raise MaskcError(f"--storage: there is no '{kind}' on {target}", hint)
    chosen = simulation.storage or code.claim.transition_model
    return [kind for kind in known if kind in chosen] or list(usual)


def _random_shares(code: Code, simulation: Simulation) -> int:
    shares, chosen = code.shares, simulation.random_shares
    if chosen is None:
        return 1 if simulation.masks_off else shares
    if not code.register.packed:
        message = f"--random-shares is for shares in one register, and '{code.name}' has none"
        raise MaskcError(message, "compile it with fewer --shares")
    if not 2 <= chosen <= shares:
        raise MaskcError(f"--random-shares {chosen} is out of range", f"it runs from 2 to {shares}")
    return chosen


def _claimed_order(code: Code, storage: list[str] | None) -> int:
    claim = code.claim
    if storage is None:
        return claim.order
    if set(storage) <= set(claim.transition_model):
        return claim.transition_order
    return claim.order // 2  # a transition shows two values to one probe


def _weakened_by(code: Code, simulation: Simulation, storage: list[str] | None) -> str | None:
    shares = code.shares
    options = {
        "--masks-off": simulation.masks_off and shares > 1,
        "--random-shares": (simulation.random_shares or shares) < shares,
        f"--model {DISTANCE}": _claimed_order(code, storage) < code.claim.order,
    }
    return " and ".join(option for option, weakens in options.items() if weakens) or None


def _window(recording: Recording, window: Window | None) -> range:
    end = recording.skipped + len(recording.samples)
    if not end:
        message = "no instruction handles a secret in this model, so there is no trace"
        raise MaskcError(message, "choose another export, model or storage")
    return window.within(range(end), "--window") if window else range(end)


def _extent(recording: Recording, rounds: int, analysis: Analysis) -> str | None:
    if recording.is_whole and not recording.skipped:
        return "the whole call"
    first = "the first round" if rounds == 1 else f"the first {rounds} rounds"
    return None if analysis.window else first


def _widest(recording: Recording) -> Change:
    """The first change with the most bits that can be set. It is the regression's known word."""

    def bits(change: Change) -> int:
        symbols = filter(recording.graph.taint, change.terms)
        counts = (recording.graph.possible(term).bit_count() for term in symbols)
        return max(counts, default=0)  # a share may have been revealed since

    return max((change for sample in recording.samples for change in sample.changes), key=bits)


def _untested(code: Code, storage: list[str] | None) -> str | None:
    if storage is not None:
        is_older = code.older_model_note(storage)
        return f"Only this storage was simulated: {', '.join(storage)}." if is_older else None
    order = code.claim.transition_order
    claim = f"order {order}" if order else "no protection"
    return (
        "Only values were simulated. Real chips also leak when one value replaces another, and "
        f"against that this build claims {claim}: test it with --model {DISTANCE}."
    )


def _notes(code: Code, simulation: Simulation, storage: list[str] | None) -> list[str]:
    notes = code.notes()
    if older := code.older_model_note(storage):
        notes.append(older)
    if simulation.masks_off:
        notes.append("The masks are off: this is the control, which must leak.")
    if simulation.average_repeats:
        notes.append("Each sample is the mean of all in the call that leak the same value.")
    if simulation.random_shares:
        notes.append(
            f"Only {simulation.random_shares} lanes of each mask are random, and the order that "
            "must hold is scaled down with them. That is an extrapolation, which the build does "
            "not claim."
        )
    if code.shares > 1 and not _claimed_order(code, storage):
        notes.append("The build is masked, but claims no order in this model.")
    return notes
