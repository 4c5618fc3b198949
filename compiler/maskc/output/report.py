"""The format of NAME.json, which says what a build costs and what it claims."""

from __future__ import annotations

import json
from typing import NotRequired, TypedDict

from maskc.security.claim import Security


class Place(TypedDict):
    file: str
    line: int
    column: int


class Reveal(Place):
    bits: int


class RefreshSite(Place):
    caller: Place | None
    """If the place is in an imported file: the call in the main file that leads there."""
    side: str
    count: int
    reason: str


class Cost(TypedDict):
    cycles: int | None
    """None on a target with no timing model."""
    instructions: int
    random_bytes: int
    stack_bytes: int
    code_bytes: int


class Total(TypedDict):
    """One call from bytes to bytes: the export, and the port functions that every call needs."""

    cost: int
    cycles: int | None
    instructions: int
    random_bytes: int
    encoded: list[str]
    decoded: list[str]


class PoolUse(TypedDict):
    words: int
    """The registers' worth of random bits that a call draws for its masks."""
    mask_uses: int
    """The most values of one call that are one mask, or lie under it."""


class ExportReport(Cost):
    cost: int
    """The duration, if a random word takes `random_cost`."""
    total: Total
    inputs: list[str]
    outputs: list[str]
    source_and_bits: int
    and_bits: int
    and_gadgets: int
    bilinear_gadgets: int
    paired_and_gadgets: int
    sech_gadgets: int
    refreshes: int
    refresh_sites: list[RefreshSite]
    reveals: list[Reveal]
    pool: PoolUse | None


class LineCost(TypedDict):
    """A row of `--profile`. With no file, it has the code around and between the lines."""

    file: str | None
    line: int | None
    text: str
    duration: int
    random_words: int
    code_bytes: int


class PortReport(TypedDict):
    type: str
    secret: bool
    bytes: int
    object_bytes: int
    encode_random_bytes: int
    encode: Cost
    decode: Cost
    refresh: Cost
    from_shares: Cost
    to_shares: Cost
    wipe: Cost | None
    """None if an export has its name."""


class TableReport(Place):
    input_bits: int
    output_bits: int
    ands: int
    minimal: bool


class AssertionReport(Place):
    function: str
    input_bits: int
    output_bits: int


class ModeCost(TypedDict):
    cost: int
    cycles: int | None
    instructions: int
    random_bytes: int


class ModeReport(TypedDict):
    """What a mode's driver has the kernel do. The driver's own cycles are not counted."""

    per_message: ModeCost
    per_kib: ModeCost
    """What each 1,024 bytes of a long message add."""
    blocks_abreast: int
    refresh_blocks: int | None


class Report(TypedDict):
    format: int
    compiler: str
    circuit: str
    define: dict[str, int]
    name: str
    build_id: str
    target: str
    extension: str
    scheme: str
    shares: int
    blocks: int
    blocks_per_pass: int
    refresh: str
    quadratic: str
    harden: str
    optimize: str
    rng: str
    rng_base: int | None
    reserve: str
    mode: str
    random_cost: int
    flash_bytes: int
    """All code and constants of the kernel."""
    gadgets: dict[str, str]
    max_request_words: int
    alignment: int
    exports: dict[str, ExportReport]
    ports: dict[str, PortReport]
    modes: NotRequired[dict[str, ModeReport]]
    tables: list[TableReport]
    assertions: list[AssertionReport]
    security: Security
    notes: list[str]


def duration(cost: Cost | Total | ModeCost) -> int:
    """Cycles, or instructions with no timing model. It compares only builds for one target."""
    return cost["instructions"] if cost["cycles"] is None else cost["cycles"]


def report_text(report: Report) -> str:
    return json.dumps(report, indent=2) + "\n"
