"""Keep transitions from lowering the order. This is no pass, but advice that other steps ask for.

`contents` says what each value of a block is, and `rule` and `masks` which value may follow which.
`model` reads a target's table of what each instruction puts into which latch. `guard` joins them
for one block, and is what spilling, scheduling (`effects`) and assignment consult. `clearing`
inserts a clear wherever no choice is left, so it alone has to be right. `contracts` spares it some
between blocks. `verify.transitions` checks the result with a rule and a table of its own.
"""
