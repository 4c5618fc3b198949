"""The checkers that `pipeline.py` runs after its passes, on every compile.

Each takes a pass's result and raises `CheckError` if it is wrong, which means a bug in maskc. They
trust `ir/` and the instruction tables, and import no pass. In pipeline order they are `packing.py`,
`sharing.py` with `tiling.py`, `ports.py`, `selection.py` and `allocation.py`; `size.py` refuses
huge inputs. Transitions and the code between blocks are left to `maskc verify`.
"""
