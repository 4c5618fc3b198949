"""From a circuit to a share program, with a folder for each step, in this order:

- `regions` cuts exports where loops and calls can share code;
- `fields` lowers products in fields, `arithmetic` lowers sums, and `gates` saves ANDs and fills
  words;
- `layout` gives each bit a word and a slot, and `words` turns gates into word operations;
  `by_packing` runs both to choose between alternatives;
- `products` puts narrow ANDs side by side, and makes bilinear gadgets;
- `refresh` inserts refreshes, and `pairing` lets two ANDs share an instruction;
- `shares` expands gadgets, and rolls loops up again;
- `ports` adds the functions that take ports from and to bytes.

The passes know no instruction and no cipher. Nothing trusts them: `pipeline` has `checks` and
`security.composition` examine their results, and `verify` starts again from the files.
"""
