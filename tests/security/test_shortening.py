"""A change of basis keeps all that the proof can tell of words."""

import random
from itertools import combinations

import pytest

from maskc.logic.gf2 import Space
from maskc.security.proof import shortening
from maskc.security.proof.judge import HarmlessForms, Judge
from maskc.security.proof.words import ONE, Algebra, Word
from maskc.support.budget import Budget


def some_words(seed):
    """Of one lane, on few sums of many variables, so that some of them tell a secret together."""
    choose, algebra = random.Random(seed), Algebra(1, Budget(10**9))
    masks, secrets, publics = [0] * 3, [0] * 2, [0] * 2
    for _ in range(40):
        masks[choose.randrange(3)] ^= algebra.new_mask()
        secrets[choose.randrange(2)] ^= algebra.new_secret(0)
        publics[choose.randrange(2)] ^= algebra.new_public()

    def part(sums):
        return choose.choice([0, *sums]) ^ choose.choice([0, 0, *sums])

    words = [Word((part(masks),), (part(secrets) ^ part(publics),)) for _ in range(6)]
    words += [algebra.plus(words[0], algebra.times(*choose.sample(words, 2))) for _ in range(2)]
    return algebra, words


def what_shows(algebra, words):
    forms = [form for word in words for form in word.forms()]
    ranks = [
        (len(Space(m for m, _ in two).rows), len(Space(r & ~ONE for _, r in two).rows))
        for two in combinations(forms, 3)
    ]
    rests = [(rest & ONE, bool(rest & algebra.secrets)) for _, rest in forms]
    return ranks, rests, [Judge(algebra).suspect(two) for two in combinations(words, 2)]


@pytest.mark.parametrize("recent", [0, 5])
def test_words_tell_what_they_told(monkeypatch, recent):
    monkeypatch.setattr(shortening, "_RECENT", recent)
    verdicts = []
    for seed in range(15):
        algebra, words = some_words(seed)
        before = what_shows(algebra, words)
        shorter = list(map(shortening.Shortening(algebra, words, 0x5555).word, words))
        assert what_shows(algebra, shorter) == before
        assert algebra.mask_count <= 2 * 3 + recent
        assert algebra.new_mask() > max(word.support for word in shorter)
        assert algebra.new_public() > max(rest for word in shorter for _, rest in word.forms())
        verdicts += before[2]
    assert any(verdicts) and not all(verdicts)


def test_a_recent_product_keeps_its_name(monkeypatch):
    monkeypatch.setattr(shortening, "_RECENT", 1)
    algebra = Algebra(1, Budget(10**9))
    a, b, _ = (Word((0,), (algebra.new_secret(0) ^ algebra.new_secret(0),)) for _ in range(3))
    words = [a, b, algebra.times(a, b)]
    a, b, product = map(shortening.Shortening(algebra, words, 0).word, words)
    assert algebra.times(a, b) == product


def test_an_old_random_bit_that_is_free_stays_apart_from_other_masks(monkeypatch):
    monkeypatch.setattr(shortening, "_RECENT", 0)
    algebra = Algebra(1, Budget(100))
    free, taken = algebra.new_mask(), algebra.new_mask()
    words = [Word((free ^ taken,), (0,)), Word((taken,), (0,))]
    change = shortening.Shortening(algebra, words, free)
    assert [bool(change.word(word).support & change.free) for word in words] == [True, False]


def test_forms_that_are_refused_leave_nothing_behind():
    algebra = Algebra(1, Budget(100))
    first, second, secret = algebra.new_mask(), algebra.new_mask(), algebra.new_secret(0)
    forms = HarmlessForms(algebra)
    assert forms.add([(first, secret)])
    assert not forms.add([(second, secret), (first, 0)])
    assert forms.add([(second, 0)])
    assert not forms.add([(first ^ second, 0)])
