"""Turn disassembly into `Step`s, which run on a symbolic core. None comes from the back end.

Meanings are in `thumb.py`, `riscv.py`, `a64.py` and, for NEON, `vectors.py` (parsed in `neon.py`
and `neon64.py`), with loads and stores in `scalars.py`. `cortex_m.py`, `cortex_m0.py` and `ibex.py`
add each core's pipeline. A step reports what it leaks through `core.transitions`. Code with an
instruction that has no model here is `unfinished`.
"""
