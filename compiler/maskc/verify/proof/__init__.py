"""Prove that probes on a trace tell nothing, with no knowledge of gadgets or of the compiler.

It takes a `Subject`: the graph of one call, and its probes. It gives a `Proof`. `words.py` is the
algebra, `masks.py` keeps masks linear, and `judge.py` and `tables.py` decide one set of probes.
`first_order.py` and `higher_orders.py` walk the trace. It trusts the decoders, and nothing else.
"""
