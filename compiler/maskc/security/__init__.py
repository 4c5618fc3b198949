"""What can be claimed of a build, and why.

`gadgets` defines the gadgets and checks each by itself. `composition` decides whether a whole
program of them is secure, and `schemes` lists the sound pairings of gadgets and rule. `proof`
judges code that has no gadgets, and `modular` defines the operations on residues. `storage` names
what leaks on each core, and `claim` puts it all in words for the report.

The passes ask this package where refreshes are needed, and `verify` asks it again about the machine
code. Both trust it, so it imports neither.
"""
