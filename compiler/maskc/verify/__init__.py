"""`maskc verify`: takes a stored build, checks its machine code, and gives a `Verification`.

It runs no pass and nothing of the back end: the meaning of instructions, what they leak and the
rule on transitions are stated a second time. It does share with the compiler the front end, `ir`,
`logic`, `hardware` and `security`: so the gadgets with their checker and recorded properties, the
composition rules, the ways in which exports relate their ports, and the claim that follows from a
design. It also trusts the toolchain, capstone, Unicorn and z3. Start at `verifier.py`. Each check
has a folder, but for `claims.py`. `proof/` knows no gadget, and serves both `second_proof.py`, for
builds, and `foreign.py`, for other code.
"""
