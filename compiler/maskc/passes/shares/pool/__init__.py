"""`--scheme pool`: one masked word for each wire, under a sum of the few words that a call draws.

It takes the tasks of an export, and gives their blocks and those that fill the table. Linear code
runs once, since the compiler follows the masks. Whatever depends only on the pool is the same in
every round, and is tabled. The AND is that of Gross et al. (2019), with its masks kept symbolic.

`plan.py` settles the mask of each slot, `lowering.py` makes a block under those, `builder.py`
holds the steps with their values, and `table.py` computes the masks. Every choice is put to the
proof's judge, and `security/proof/pooled.py` then derives all masks again from the result.
"""
