"""Lay out a described function's arguments in memory, and read its outputs back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from maskc.machine.foreign.description import NUMBER, PUBLIC, RANDOM, SHARES, Argument, Function
from maskc.machine.foreign.machine import Machine
from maskc.machine.foreign.numbers import Number, joined
from maskc.machine.symbolic.core import ONES
from maskc.machine.symbolic.graph import SHARE, PortWord, Value


class Arguments:
    def __init__(
        self, machine: Machine, function: Function, shares: int, public: Mapping[str, bytes]
    ) -> None:
        """A public input that is not in `public`, and has no `hex`, may have any value."""
        self._machine = machine
        self._function = function
        self._shares = shares
        self.values = [self._place(each, public.get(each.name)) for each in function.arguments]

    def outputs(self) -> list[tuple[list[Value], int]]:
        """Each word of the outputs that must be uniform: its shares, and the bits that it has."""
        words: dict[tuple[str, int], tuple[list[Value], int]] = {}
        for argument, start in zip(self._function.arguments, self.values, strict=True):
            if argument.kind == SHARES and argument.output and argument.uniform:
                for word, addresses in self._words(argument, start):
                    value = self._read(addresses).ror(-argument.rotate * word.share).value
                    words.setdefault(word[:2], ([], (1 << 8 * len(addresses)) - 1))[0].append(value)
        return list(words.values())

    def _read(self, addresses: list[int]) -> Number:
        parts = [Number(self._machine.graph, self._machine.memory.read(at, 1)) for at in addresses]
        return joined(parts[0], (part << 8 * n for n, part in enumerate(parts)))

    def _place(self, argument: Argument, given: bytes | None) -> int:
        machine, graph = self._machine, self._machine.graph
        if argument.kind == NUMBER:
            return argument.value & ONES
        size = argument.bytes * len(self._indices(argument))
        name = argument.name if argument.share is None else f"{argument.name}[{argument.share}]"
        start = machine.allocate(name, size, argument.kind == RANDOM)
        if argument.kind == SHARES and not argument.is_input:
            machine.memory.unset.update(dict.fromkeys(range(start, start + size), argument.name))
        elif argument.kind == PUBLIC and (given or argument.hex):
            machine.write(start, given or bytes.fromhex(argument.hex or ""))
        elif argument.kind != RANDOM and argument.is_input:
            for word, addresses in self._words(argument, start):
                leaf = Number(graph, graph.leaf(word, SHARE if argument.kind == SHARES else 0))
                value = leaf.ror(argument.rotate * word.share)
                if addresses == list(range(addresses[0], addresses[0] + 4)):
                    machine.memory.write(addresses[0], 4, value.value)
                    continue
                for number, address in enumerate(addresses):
                    machine.memory.write(address, 1, value.field(8 * number, 8).value)
        return start

    def _indices(self, argument: Argument) -> list[int]:
        """The shares that lie behind a pointer."""
        if argument.kind == SHARES and argument.share is None:
            return list(range(self._shares))
        return [argument.share or 0]

    def _words(self, argument: Argument, start: int) -> Iterator[tuple[PortWord, list[int]]]:
        """Each word of each share, with the addresses of its bytes."""
        indices, piece = self._indices(argument), argument.interleave or argument.bytes
        for word, first in enumerate(range(0, argument.bytes, 4)):
            places = [divmod(byte, piece) for byte in range(first, min(first + 4, argument.bytes))]
            for position, share in enumerate(indices):
                addresses = [start + (n * len(indices) + position) * piece + at for n, at in places]
                yield PortWord(argument.name, word, share), addresses
