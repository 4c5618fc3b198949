"""A function that maskc did not write, as a TOML file describes it."""

from __future__ import annotations

import random
from collections.abc import Collection

from maskc.hardware.registers import Register
from maskc.ir.port_values import parse_hex
from maskc.leakage.settings import CodeChoice, Simulation, Window
from maskc.leakage.simulation.classes import string_values, varied_ports
from maskc.leakage.simulation.code import Classes, Code
from maskc.leakage.simulation.recording import End, Recording, Watcher, record
from maskc.machine.foreign.arguments import Arguments
from maskc.machine.foreign.description import PUBLIC, SHARES, read_description
from maskc.machine.foreign.machine import Machine
from maskc.machine.objections import Location, Where
from maskc.machine.stored_build import Claim
from maskc.security.storage import MODELS
from maskc.support.errors import MaskcError, plural, suggest


class DescribedFunction(Code):
    """It is taken to claim its whole order against transitions."""

    def __init__(self, code: CodeChoice, simulation: Simulation) -> None:
        self._description = description = read_description(code.folder)
        names = list(description.functions)
        listed = f"choose one of {', '.join(names)} with --entry"
        if code.entry is None and names[1:]:
            raise MaskcError(f"'{code.folder}' describes several functions", listed)
        if (name := code.entry or names[0]) not in names:
            raise MaskcError(
                f"'{code.folder}' describes no function '{name}'", suggest(name, names, listed)
            )
        self.name, self.target, self.shares = name, description.image.target, description.shares
        self.register = Register()
        order, storage = description.order(name), list(MODELS[self.target].default)
        self.claim = Claim(
            order=order,
            model="register-probing",
            basis="none",
            transition_order=order,
            transition_model=storage,
            transition_basis="none",
            chain_limit=0,
        )
        self._function = description.functions[name]
        self._inputs = {
            a.name: a for a in self._function.arguments if a.kind in (SHARES, PUBLIC) and a.is_input
        }
        self._fixed = self._fixed_values(simulation)

    def classes(self, simulation: Simulation) -> Classes:
        secret = [name for name, each in self._inputs.items() if each.kind == SHARES]
        varied = varied_ports(self.name, secret, simulation)
        ports = {name: string_values(self._fixed[name], name in varied) for name in secret}
        return Classes(ports, varied, self._fixed)

    def record(self, storage: Collection[str] | None, window: Window | None) -> Recording:
        description, window = self._description, window or Window()
        machine = Machine(description.image, description.sources, zeroed=True)
        arguments = Arguments(machine, self._function, self.shares, self._fixed)
        machine.core.transitions = watcher = Watcher(machine.graph, storage)
        steps = machine.call(description.entries[self.name], arguments.values)
        with self._running(self.name):
            return record(watcher, steps, window.start or 0, End(samples=window.stop))

    def setup(self) -> dict[str, object]:
        return {
            "image": self._description.image.name,
            "function": self.name,
            "target": self.target,
            "shares": self.shares,
        }

    def notes(self) -> list[str]:
        return ["The functions that give random words are left out of the traces."] * bool(
            self._description.sources
        )

    def _locate(self, where: Where) -> Location:
        return self._description.image.locate(where)

    def _fixed_values(self, simulation: Simulation) -> dict[str, bytes]:
        """As for an export, a secret is zero and a public input is drawn, unless it is given."""
        draw, values = random.Random(simulation.seed).randbytes, {}
        for name, each in self._inputs.items():
            make = bytes if each.kind == SHARES else draw
            values[name] = bytes.fromhex(each.hex) if each.hex else make(each.bytes)
        for name, text in simulation.fixed.items():
            if name not in values:
                hint = suggest(name, values, f"the inputs are {', '.join(values)}")
                raise MaskcError(f"'{self.name}' has no input named '{name}'", hint)
            given, size = parse_hex(name, text), len(values[name])
            if len(given) != size:
                message = f"'{name}' needs {plural(size, 'byte')}, but has {len(given):,}"
                raise MaskcError(message, "give its unmasked value")
            values[name] = given
        return values
