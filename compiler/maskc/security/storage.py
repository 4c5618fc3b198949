"""The kinds of storage whose changes leak, and which of them each hardening covers.

These are only names. What an instruction does to each kind is in two tables, so that an error in
one shows. To add a leakage effect, name it here and put it in a `Model`; then follow "A leakage
effect" in docs/architecture.md.
"""

from __future__ import annotations

from typing import NamedTuple

HAMMING_DISTANCE = "hamming-distance"
"""What a change of storage is taken to leak."""
REGISTERS, MEMORY, OPERANDS, RESULT, LOAD_BUS, STORE_BUS = GENERIC = (
    *("registers", "memory", "operand-latches"),
    *("result-latch", "load-bus", "store-bus"),
)
"""The storage that any pipeline is taken to have."""
OPERAND_A, OPERAND_B, DATA_BUS, ALU_OUT = PUBLISHED = (
    *("operand-a", "operand-b"),
    *("data-bus", "alu-out"),
)
"""Storage from two models of the Cortex-M3: one read from its RTL, and one fitted to a chip."""
READ_PORTS, CROSS, WRITE_BACK, SHIFTER, BRANCH_SHADOW = UNSETTLED = (
    *("read-ports", "cross", "write-back"),
    *("shifter", "branch-shadow"),
)
"""Effects that are reported only of other cores, or by one source alone."""
FLAGS = "flags"
STORAGE = (*GENERIC, *PUBLISHED, *UNSETTLED, FLAGS)
PRECHARGED = (REGISTERS, MEMORY, LOAD_BUS, STORE_BUS)


class Model(NamedTuple):
    """The storage of one core that the default hardening covers, and that `strict` covers."""

    default: tuple[str, ...]
    strict: tuple[str, ...]
    evidence: str
    """Where the model comes from, in the words of the report."""
    only_on: str = ""
    """The one core that it is about, if the target's name would suggest more."""


_CORTEX_M = Model(
    GENERIC + PUBLISHED,
    GENERIC + PUBLISHED + UNSETTLED,
    "The model unites published ones of the Cortex-M3, from its RTL (Le Corre et al. 2018) and "
    "from a chip (Gao, Oswald and Page 2022). That the Cortex-M4 behaves alike is an assumption, "
    "and the M7 and M33 have other pipelines.",
)
_NEON = Model(
    GENERIC,
    GENERIC,
    "The model is maskc's alone: no published measurement that is known to it tells which latches "
    "and buses a NEON unit has.",
)
_SMALL = REGISTERS, MEMORY, RESULT, LOAD_BUS, STORE_BUS, OPERAND_A, OPERAND_B, CROSS
_CORTEX_M0_PLUS = Model(
    (*_SMALL, DATA_BUS, FLAGS),
    (*_SMALL, DATA_BUS, FLAGS),
    "The model follows that of the Cortex-M0+ by Barthe et al. (2021), which has five "
    "instructions. That the others behave like those is an assumption. Where that model lets four "
    "values leak jointly, this one takes only each XOR of two. The M0 and M23 have other "
    "pipelines.",
)
_SECURED_IBEX = Model(
    (*_SMALL, WRITE_BACK, SHIFTER),
    (*_SMALL, WRITE_BACK, SHIFTER),
    "The model was read from the RTL of the secured Ibex (Gigerl et al. 2021), with its secure "
    "RAM. It does not hold for the stock Ibex, and nothing is known of other RISC-V cores.",
    "the secured Ibex",
)
MODELS = {
    "cortex-m4": _CORTEX_M,
    "cortex-m0plus": _CORTEX_M0_PLUS,
    "rv32": _SECURED_IBEX,
    "neon": _NEON,
    "neon64": _NEON,
}


def covered(target: str, harden: str) -> tuple[str, ...]:
    """The storage in which a kind of hardening keeps the order."""
    model = MODELS[target]
    kinds = {"transitions": model.default, "strict": model.strict, "precharge": PRECHARGED}
    return kinds.get(harden, ())
