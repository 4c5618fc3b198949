import random

import pytest

from maskc.logic.binary_fields import Field
from maskc.logic.gf2 import Space
from maskc.logic.network import add_up
from maskc.logic.synthesis.inversion import as_inversion
from maskc.logic.synthesis.truth_tables import columns_of


def affine(generator, bits):
    while len(Space(images := [generator.getrandbits(bits) for _ in range(8)]).rows) < 8:
        pass
    constant = generator.getrandbits(bits)
    return lambda x: add_up(x, images) ^ constant


def disguised(seed, modulus, bits=8, exponent=254):
    generator, field = random.Random(seed), Field(modulus, "")
    before, after = affine(generator, 8), affine(generator, bits)

    def power(x):
        result = 1
        for digit in f"{exponent:b}":
            result = field.times(field.times(result, result), x if digit == "1" else 1)
        return result

    return [after(power(before(x))) for x in range(256)]


@pytest.mark.parametrize(("modulus", "bits"), [(0x11B, 8), (0x1F5, 8), (0x169, 32)])
def test_inversion_is_found_in_any_field_and_between_any_maps(modulus, bits):
    columns = columns_of(disguised(modulus, modulus, bits), bits)
    network = as_inversion(8, columns)
    assert (len(network.products), network.columns()) == (32, columns)


def test_other_tables_are_not_taken_for_it():
    nearly = disguised(0, 0x11B)
    nearly[200], nearly[201] = nearly[201], nearly[200]
    shuffled = random.Random(0).sample(range(256), 256)
    for table in (nearly, shuffled, disguised(0, 0x11B, exponent=7), [0] * 256, range(256)):
        assert as_inversion(8, columns_of(table, 8)) is None
