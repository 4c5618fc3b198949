"""The `ports` check: the functions that take a port from and to bytes, and `wipe`.

They are run on symbols like any function, which checks their safety. All that they compute is
linear, so `bit_sums` says exactly which input bits each bit is the sum of. `layout` compares the
results with the port's layout, and `check` shows that two shares never meet. `c_functions` tests
encode and decode on numbers, in folders where they are C.
"""
