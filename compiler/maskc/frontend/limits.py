"""Bounds on what is read, which turn a runaway source into a diagnostic.

The bounds on what is compiled are in `checks/size.py`.
"""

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
MAX_SUM_BITS = 512
MAX_INDEX_BITS = 8
MAX_ENTRY_BITS = 64
MAX_TABLE_ENTRIES = 8192
"""Entries in all the different tables of a circuit, since each table takes a search."""
MAX_ASSERTED_INPUT_BITS = 16
MAX_ASSERTED_WIRES = 1 << 20
MAX_ASSERTED_WORK = 1 << 31
"""The bits that an asserted function computes, times the number of its inputs' values."""

MAX_NETLIST_BYTES = 256 << 20
MAX_FILE_LINES = 10_000_000
MAX_NETLIST_GATES = 1_000_000
"""Gates after flattening, counting one for each wire that enters or leaves an instance."""
MAX_NETLIST_STEPS = 2_000_000
"""The XORs and ANDs that those gates are made of, before constants are folded."""
MAX_NETLIST_WIRES = 16_000_000
MAX_PORT_BITS = 1 << 20
"""Bits in all the inputs of a netlist together, and likewise in all its outputs."""
MAX_YOSYS_SECONDS = 60
