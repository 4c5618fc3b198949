"""The last step of instruction selection, for any target."""

from __future__ import annotations

from maskc.backend.code import Op, Unit
from maskc.backend.halves import NUMBER


def tidied(ops: list[Op]) -> list[Op]:
    """Drop what a combined instruction has made dead, and store each result once it exists."""
    needed: set[int] = set()
    made = {op.result & NUMBER for op in ops if op.result is not None}
    stores: dict[int, list[Op]] = {}
    kept = []
    for op in reversed(ops):
        if op.result is not None and op.result & NUMBER not in needed and not op.opcode.indexes:
            continue
        needed.update(source & NUMBER for source in op.sources)
        if op.opcode.unit is Unit.STORE and op.sources[0] & NUMBER in made:
            stores.setdefault(op.sources[0] & NUMBER, []).append(op)
        else:
            if op.result is not None:
                kept += stores.pop(op.result & NUMBER, [])
            kept.append(op)
    return kept[::-1]
