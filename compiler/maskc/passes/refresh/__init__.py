"""Insert refreshes into a word program, as few as the composition rule allows.

`insert` is the pass. `search` looks for a cheap set of sites, `feedback` refreshes outputs that can
be passed in again, and `cuts` divides exports that are too large. The search only proposes:
`security.composition` judges each proposal, and the result once more.

No refresh goes at an XOR. The published typed rule also refreshes the operands of those, but they
come and go with the layout, and on AES that costs more than making every AND SNI.
"""
