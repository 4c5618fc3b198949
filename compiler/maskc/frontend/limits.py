"""Bounds far above real use, which turn a runaway source into a diagnostic."""

MAX_FILE_BYTES = 16 << 20
MAX_BRACKET_DEPTH = 100
MAX_CALL_DEPTH = 64
MAX_IMPORT_DEPTH = 64
MAX_DIMENSIONS = 16
MAX_PORTS = 128
MAX_STEPS = 1_000_000
"""Statements and loop iterations of one export, once unrolled."""
MAX_WIRES = 32_000_000
"""Bits that the operations of one export produce, once unrolled."""
