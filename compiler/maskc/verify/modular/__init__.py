"""Check operations on residues, each as one large gadget.

`matching.py` compares the code of each run with the operation's net, wire by wire. `cutting.py`
takes those wires out of the trace, so that the other checks see only operands and results.
`operands.py` and `values.py` add what the masking and the function check must know of residues,
`numbers.py` helps to find a wrong result, and `ports.py` checks the functions of their ports.
"""
