"""Which exports to call, and in which order, to get from the ports given to a result."""

from __future__ import annotations

from collections.abc import Collection

from maskc.ir.circuit import Circuit, Export
from maskc.support.errors import MaskcError, suggest


def plan_calls(circuit: Circuit, given: Collection[str], entry: str | None = None) -> list[str]:
    """The exports to call; the last is `entry`, or else the one that the ports point to."""
    readable = _inputs(circuit, list(circuit.exports))
    for port in given:
        if port not in readable:
            hint = suggest(port, readable, f"the inputs are {', '.join(readable)}")
            raise MaskcError(f"no export takes an input named '{port}'", hint)
    if entry is None:
        return _shortest_plan(circuit, given)
    check_export(circuit, entry)
    plan = _plan(circuit, given, (entry,))
    used = _inputs(circuit, plan)
    if unused := [port for port in given if port not in used]:
        raise MaskcError(f"'{entry}' does not use '{unused[0]}'", _signatures(circuit, [entry]))
    return plan


def check_export(circuit: Circuit, name: str) -> None:
    if name not in circuit.exports:
        hint = suggest(name, circuit.exports, f"the exports are {', '.join(circuit.exports)}")
        raise MaskcError(f"there is no export named '{name}'", hint)


def chosen_export(circuit: Circuit, entry: str | None) -> str:
    """The export named `entry`, or else the first that is not a key schedule or the like."""
    if entry is not None:
        check_export(circuit, entry)
        return entry
    preparing = {export.name for export in preparing_exports(circuit)}
    return min(circuit.exports, key=preparing.__contains__)


def preparing_exports(circuit: Circuit) -> list[Export]:
    """Key schedules and the like: exports that feed others, and are fed by none.

    To be read is not enough, since `decrypt` reads the ciphertext that `encrypt` makes.
    """
    exports = circuit.exports.values()
    made = {port for export in exports for port in export.outputs}
    read = {port for export in exports for port in export.inputs}
    return [e for e in exports if read.issuperset(e.outputs) and made.isdisjoint(e.inputs)]


def _shortest_plan(circuit: Circuit, given: Collection[str]) -> list[str]:
    plans, ambiguity = [], None
    for entry in circuit.exports:
        try:
            plans.append(plan_calls(circuit, given, entry))
        except _AmbiguousMakerError as error:
            ambiguity = error
        except MaskcError:
            continue
    if not plans:
        raise ambiguity or MaskcError(
            f"no export can be run from {', '.join(given) or 'no ports'}",
            _signatures(circuit, list(circuit.exports)),
        )
    fewest = min(map(len, plans))
    best = [plan for plan in plans if len(plan) == fewest]
    if len(best) > 1:
        candidates = ", ".join(plan[-1] for plan in best)
        raise MaskcError(f"these ports fit several exports: {candidates}", "pick one with --entry")
    return best[0]


class _AmbiguousMakerError(MaskcError):
    pass


def _plan(circuit: Circuit, given: Collection[str], chain: tuple[str, ...]) -> list[str]:
    """`chain` ends with the export to plan for; the others wait for its result."""
    calls: list[str] = []
    for port in circuit.exports[chain[-1]].inputs:
        if port not in given:
            calls += _make(circuit, given, chain, port)
    return list(dict.fromkeys([*calls, chain[-1]]))


def _make(circuit: Circuit, given: Collection[str], chain: tuple[str, ...], port: str) -> list[str]:
    ways = []
    for name, maker in circuit.exports.items():
        if port in maker.outputs and port not in maker.inputs and name not in chain:
            try:
                ways.append(_plan(circuit, given, (*chain, name)))
            except _AmbiguousMakerError:
                raise
            except MaskcError:
                continue
    hint = f"give it as {port}=HEX"
    if not ways:
        raise MaskcError(f"'{chain[-1]}' needs '{port}'", hint)
    if len(ways) > 1:
        makers = " and ".join(f"'{way[-1]}'" for way in ways)
        raise _AmbiguousMakerError(f"'{port}' could come from {makers}", hint)
    return ways[0]


def _inputs(circuit: Circuit, names: list[str]) -> list[str]:
    return list(dict.fromkeys(port for name in names for port in circuit.exports[name].inputs))


def _signatures(circuit: Circuit, names: list[str]) -> str:
    return "; ".join(f"{name} takes {', '.join(circuit.exports[name].inputs)}" for name in names)
