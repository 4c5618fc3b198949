"""The steps of the back end that serve every target. Each takes one block, and gives one.

`tidy` ends selection, `spread` moves the reads of a generator, `spill` fits the values into the
registers, `dependences` tells a target's scheduler what must come first, and `draws` numbers the
random words. `checks.allocation` checks them together, on the final instructions.
"""
