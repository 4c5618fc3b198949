"""The algebra of the proof that knows no gadget.

`words.py` and `bits.py` keep each value as a sum of masks, secrets and products, and
`shortening.py` keeps those sums short. `judge.py` and `tables.py` decide whether some values, seen
together, tell anything. `verify/proof/` applies that to machine code. Under `--scheme pool` the
compiler asks it too, and never on its own word: `steps.py` and `pooled.py` run a share program on
these symbols, and derive every mask again.
"""
