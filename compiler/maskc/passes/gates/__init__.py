"""Passes on the gates of a circuit, before layout. Each takes a `Plan` and gives an equivalent one.

`simplify.py` lowers the number of ANDs, with `cuts.py` and `folding.py`. `widen.py` puts one-bit
gates side by side, with `cells.py` and `grouping.py`. `state.py` keeps a loop's state in whole
words. All write their gates through `rebuild.py`. None is trusted: `checks/packing.py` compares the
result with the source's.
"""
