"""Calls of C functions as data, so that the emulator or the symbolic machine can make them."""

from __future__ import annotations

from typing import NamedTuple

RNG = "rng"
"""The argument that is the `maskc_rng`."""
BAD_LENGTH, BAD_TAG = 3, 4
"""Results of a mode's functions, as its header defines them."""


class Script(NamedTuple):
    buffers: dict[str, bytes]
    calls: list[tuple[str, list[str | int]]]
    """Each function, without the build's prefix. An argument is a number, a buffer or `RNG`."""
    outputs: dict[str, str]
    """The buffer of each."""
