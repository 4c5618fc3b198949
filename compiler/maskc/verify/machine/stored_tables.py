"""Read the networks of a build's tables, so that verifying it does not depend on a search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from maskc.errors import MaskcError
from maskc.frontend.limits import MAX_INDEX_BITS
from maskc.frontend.table_book import StoredBook
from maskc.ir.network import Network

if TYPE_CHECKING:
    from maskc.verify.machine.folder import Document


def stored_tables(hints: Document) -> StoredBook:
    try:
        count = len(hints.get(list, "tables"))
    except MaskcError:  # only a source that has a table will miss them
        count = 0
    return StoredBook(_network(hints, "tables", number) for number in range(count))


def _network(hints: Document, *path: str | int) -> Network:
    inputs = hints.get(int, *path, "inputs")
    count = len(hints.get(list, *path, "products"))
    if inputs > MAX_INDEX_BITS or count >= 1 << inputs:
        raise hints.error("is too large", *path)

    def sums(terms: int, *key: str | int) -> tuple[int, ...]:
        found = tuple(hints.each(int, *path, *key))
        if any(chosen >> terms for chosen in found):
            raise hints.error("adds a term that is not there", *path, *key)
        return found

    products = []
    for number in range(count):
        operands = sums(1 + inputs + number, "products", number)
        if len(operands) != 2:
            raise hints.error("is not a pair", *path, "products", number)
        products.append((operands[0], operands[1]))
    return Network(inputs, tuple(products), sums(1 + inputs + count, "outputs"))
