"""Print the tables of docs/bounds.md: maskc's bounds beside the published ones."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from scipy.optimize import brentq

from maskc.leakage.bounds import Bound, Encoding, Operations, bound, tuples_in_product

# Journault and Standaert 2017, section 4.3.
M4 = Encoding(shares=32, packed=True, bits=1, register_bits=32)
M4_SNR = 0.05
REDUCTIONS = {31: 1, 15: 2}
TABLE_2 = {31: (-48, -39, -34, -31, -29, -27, -25), 15: (-26, -22, -19, -17, -16, -15, -14)}
"""By order: log10 HI at 1 to 7 times the SNR."""
TABLE_3 = {
    "AES": ({2: 20, 3: 55, 4: 18, 5: 12, 6: 10}, {2: 2, 3: 16, 4: 2, 5: 7, 6: 5}),
    "Fantomas": ({2: 13, 3: 18, 4: 10}, {2: 1, 3: 5, 4: 5}),
}
"""Linear operations, which include a refresh for each product, and products, by repetitions."""

# Grégoire et al. 2018, section 4.3.
NEON = Encoding(shares=8, packed=True, bits=16, register_bits=128)
NEON_SNR = 0.004
NEON_BOUNDS = (91, 45, 42)


def table(head: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    print("|", " | ".join(head), "|")
    print("|" + "---|" * labels + "--:|" * (len(head) - labels))
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|")
    print()


def our_table_2(order: int, snr: float) -> list[float]:
    return [bound(M4, snr * n, None, REDUCTIONS[order]).log10_information for n in range(1, 8)]


def encoding_rows(order: int) -> list[Sequence[object]]:
    published = TABLE_2[order]
    fitted = brentq(lambda snr: our_table_2(order, snr)[0] - published[0], 0.001, 1)
    return [
        (order, "published", *published),
        (order, "maskc", *our_table_2(order, M4_SNR)),
        (order, f"maskc, if the SNR were {fitted:.3f}", *our_table_2(order, fitted)),
    ]


def their_rule(cipher: str, log10_information: Sequence[float]) -> list[object]:
    """A refresh is one tuple, and a product 32."""
    linear, products = TABLE_3[cipher]
    tuples = Counter(linear) + Counter({n: M4.shares * count for n, count in products.items()})
    information = [10.0**value for value in log10_information]
    averaged = sum(count * information[n - 1] for n, count in tuples.items())
    totals = information[0], tuples.total() * information[0], averaged
    return [*(-math.log2(total) for total in totals), ""]


def operations_of(cipher: str) -> Operations:
    """Table 3 does not say which linear operations are refreshes: take the most repeated."""
    linear, products = TABLE_3[cipher]
    ranked = sorted(Counter(linear).elements(), reverse=True)
    refreshes = sum(products.values())
    return Operations(Counter(ranked[refreshes:]), Counter(ranked[:refreshes]), products)


def attacks(found: Bound) -> list[float | None]:
    return [found.one_tuple, found.all_tuples, found.averaged_across, found.averaged]


def sbox_rows(cipher: str, order: int) -> list[Sequence[object]]:
    ours = bound(M4, M4_SNR, operations_of(cipher), REDUCTIONS[order])
    return [
        (cipher, order, "their HI, their rule", *their_rule(cipher, TABLE_2[order])),
        (cipher, order, "our HI, their rule", *their_rule(cipher, our_table_2(order, M4_SNR))),
        (cipher, order, "maskc", *attacks(ours)),
    ]


def powers_of_one_share(information: float, full: int, reduced: int) -> list[object]:
    bits = -math.log2(information)
    return [full * bits, reduced * bits, reduced * bits - math.log2(tuples_in_product(4)), ""]


def one_product(encoding: Encoding) -> list[float | None]:
    reduced = bound(encoding, NEON_SNR, Operations({}, {}, {1: 1}), 2)
    ideal = bound(encoding, NEON_SNR, None)
    return [ideal.one_tuple, reduced.one_tuple, reduced.all_tuples, reduced.averaged]


def neon_rows() -> list[Sequence[object]]:
    share = math.log2(1 + NEON_SNR) / 2
    return [
        ("published", *NEON_BOUNDS, ""),
        ("their text: a share's HI to the powers 7 and 3", *powers_of_one_share(share, 7, 3)),
        ("an eighth of that HI to the powers 8 and 4", *powers_of_one_share(share / 8, 8, 4)),
        ("maskc, SNR of 8 bits, separate shares", *one_product(Encoding(8, False, 1, 8))),
        ("maskc, SNR of 8 bits, packed shares", *one_product(Encoding(8, True, 1, 8))),
        ("maskc, SNR of 128 bits, packed shares of 16 bits", *one_product(NEON)),
    ]


def main() -> None:
    head = ["Order", "log₁₀ HI", "SNR", *(f"{n} SNR" for n in range(2, 8))]
    table(head, (row for order in TABLE_2 for row in encoding_rows(order)), labels=2)
    head = ["S-box", "Order", "log₂ measurements", "One tuple", "All tuples"]
    rows = (row for cipher in TABLE_3 for order in TABLE_2 for row in sbox_rows(cipher, order))
    table([*head, "Averaged across", "Averaged"], rows, labels=3)
    head = ["log₂ measurements", "Order 7", "Order 3", "Order 3, a product", "The same, averaged"]
    table(head, neon_rows())


if __name__ == "__main__":
    main()
