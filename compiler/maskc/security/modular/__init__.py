"""The masked operations on residues, each defined once: for the compiler, `verify` and the tests.

They follow Bronchain and Cassiers (2022). `net.py` holds the wires, and lets no two share indices
meet but in a cell of PINI1 or where a definition says so. `sharings.py` has Boolean sharings on
some of the indices, and `operations.py` the definitions. All are PINI, so they need no refresh.
"""
