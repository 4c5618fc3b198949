"""Check operations on residues, each as one large gadget.

`matching.py` compares the code of each run with the operation's net, wire by wire. `cutting.py`
takes those wires out of the trace, so that the other checks see only operands and results.
"""
