"""The back end of all cores that hold shares in their own 32-bit registers.

A core is a `ScalarSet` (`instructions.py`), a `CoreSet`, a table of leakage and a clock. A block
goes through `select.py`, `reorder.py`, the shared spiller, `schedule.py` and `assign.py`, and comes
out as instructions on registers; `checks/selection.py` and `allocation.py` check them.
`small/` and `cortex_m4/` complete it.
"""
