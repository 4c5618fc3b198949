"""The state on which machine code runs, with symbols for shares, public inputs and random words.

The decoders' steps change a `Core` and its `Memory`. That gives a `Graph` of all values, and the
`Transitions` between them. Only `patterns.py` takes anything on trust: the gadgets' definitions.
Read `logic/routing.py`, `graph.py`, `core.py` and `transitions.py`, in that order.
"""
