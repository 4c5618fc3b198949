"""Compile the functions of each port: encode, decode, refresh, from_shares, to_shares and wipe.

A port's layout is a permutation of the bits of its byte string. `chunks` cuts that into pieces,
`swap_moves` plans the moves for each, and `transfers` makes them a routine that moves one share.
`sharing` has the routines that mask, unmask and pack. `functions`, the pass, loops over them.
`checks.ports` runs the result on bytes.
"""
