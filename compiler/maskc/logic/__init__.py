"""Algebra on bits, with no knowledge of shares or machines. Vectors and truth tables are integers.

Passes and checkers both trust `gf2.py` (linear algebra), `binary_fields.py`, `bits.py` (operations
on registers), `adders.py`, `modular.py` (arithmetic modulo Q) and `routing.py` (moves of bits).
`maskc verify` also trusts `bdd.py`. `synthesis/` turns truth tables into a `Network` with few ANDs,
and `straight_line.py` turns a network into two-input gates, whose sums `xor_network.py` shares.
"""
