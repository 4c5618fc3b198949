"""What the C code of a mode calls, and what it holds on the way."""

import re
from dataclasses import replace
from itertools import pairwise

import unicorn


def with_names_apart(built):
    """Ports that are alike share their functions. Here each name gets an address of its own."""
    files = dict(built.files)
    for name in (name for name in files if name.endswith("_kernel.S")):
        text = re.sub(r"^\w+:$", r"\g<0>\n    b 99f", files[name], flags=re.M)
        files[name] = text.replace("    .cfi_startproc", "99:\n    .cfi_startproc")
    return replace(built, files=files)


def record_calls(bench, wanted):
    """The list gets the name of each function that is entered, if `wanted` takes it."""
    prefix, calls = f"{bench.build.name}_", []
    for name, address in bench.emulator.symbols.items():
        if name.startswith(prefix) and "." not in name and wanted(name):
            bench.core.hook_add(
                unicorn.UC_HOOK_CODE,
                lambda _, __, ___, entered: calls.append(entered),
                user_data=name.removeprefix(prefix),
                begin=address & ~1,
                end=address & ~1,
            )
    bench.core.ctl_flush_tb()
    return calls


def record_work(bench):
    """The calls of all exports and functions of ports, in any of the mode's builds."""
    builds = bench.build, *bench.build.companions
    prefixes = tuple(
        f"{each.name}_{name}"
        for each in builds
        for name in (*each.report["exports"], *each.report["ports"])
    )
    return record_calls(bench, lambda name: name.startswith(prefixes))


def blocks_by_sharing(calls, refresh, blocks_of):
    """How many blocks the calls take between each refresh and the next."""
    totals = [0]
    for name in calls:
        if name == refresh:
            totals.append(0)
        totals[-1] += blocks_of.get(name, 0)
    return totals


class SharesHeld:
    """Which shares the registers and buses depend on, until a function is entered."""

    def __init__(self, bench, shares, until):
        self._bench, self._shares = bench, shares
        self._at, self._end = bench.unaligned(b"".join(shares)), bench.emulator.symbols[until] & ~1
        self._states, self._buses, self._has_begun, self._is_over = [], {}, False, True
        bench.core.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._access)
        bench.watch("code", self._step)

    def _access(self, core, kind, address, size, value, _):
        self._buses[kind] = value if kind == unicorn.UC_MEM_WRITE else core.mem_read(address, size)
        self._has_begun |= 0 <= address - self._at < sum(map(len, self._shares))

    def _step(self, address, _):
        if self._has_begun and not self._is_over:
            self._states.append((self._bench.registers(), self._bench.vectors(), dict(self._buses)))
        self._is_over |= address == self._end

    def _run(self, call, shares):
        self._states, self._buses, self._has_begun, self._is_over = [], {}, False, False
        for register in (*self._bench.architecture.general, *self._bench.vector_registers):
            self._bench.core.reg_write(register, 0)
        self._bench.emulator.write(self._at, b"".join(shares))
        call(self._at)
        return self._states

    def by_instruction(self, call):
        """From the first read of a share. `call` takes the address of the shares."""
        usual = self._run(call, self._shares)
        held = [set() for _ in usual]
        for number, share in enumerate(self._shares):
            other = self._shares.copy()
            other[number] = bytes(byte ^ 0xFF for byte in share)
            for found, before, after in zip(held, usual, self._run(call, other), strict=True):
                if before != after:
                    found.add(number)
        return held


def meet(held):
    """Whether two shares are held at the same time, or one right after the other."""
    return any(len(before | after) > 1 for before, after in pairwise(held))
