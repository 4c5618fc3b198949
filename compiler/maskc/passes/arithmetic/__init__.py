"""Turn sums into XORs and ANDs. It takes a `Plan`, and gives an equivalent one.

`lower` is the pass. `carry_save` brings every sum down to two terms, `slicing` puts independent
additions side by side, and `pricing` picks an adder of `logic.adders`. None is trusted:
`checks/packing.py` compares the result with the source's, and `maskc verify` proves it.
"""
