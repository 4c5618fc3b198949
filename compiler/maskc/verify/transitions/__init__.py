"""The `transitions` check: the claimed order holds when probes see old XOR new contents of storage.

Takes a trace's transitions, and gives a verdict for each order (start at `verdicts.py`) by the rule
(`rule.py`, `cells.py`, `classify.py`), by linear algebra at order 1 (`first_order.py`) and by truth
tables in small circuits (`exhaustive.py`). The last two also test the first. Trusts the masking
check, the decoders' model of leakage and the gadget checker; beyond the reach of those two, the
rule itself.
"""
