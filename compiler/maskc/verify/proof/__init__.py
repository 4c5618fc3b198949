"""Prove that probes on a trace tell nothing, with no knowledge of gadgets or of the compiler.

It takes a `Subject`: the graph of one call, and its probes. It gives a `Proof`. `first_order.py`
and `higher_orders.py` walk the trace. On the way, `masks.py` keeps masks linear, and `groups.py`
remembers what is harmless. It trusts the decoders and the algebra of `security/proof/` alone.
"""
