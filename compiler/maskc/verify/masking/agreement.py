"""Check that linear code does the same to every share of a word."""

from __future__ import annotations

from collections import Counter

from maskc.machine.objections import MASKING, Objection, Where, name_shares
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import LEAF, nodes_in
from maskc.verify.function.algebra import Algebra, Evaluator
from maskc.verify.unmasking import Disagreement, Unmasked


def check_shares_agree(build: StoredBuild, unmasked: Unmasked) -> None:
    """All shares of a word must be the same function, with gadgets' results as the variables."""
    evaluator = Evaluator(unmasked.words, build.geometry.lanes, Algebra())
    for disagreement in unmasked.disagreements:
        forms = {share: tuple(evaluator.forms(v)) for share, v in disagreement.versions.items()}
        [(usual, _), *others] = Counter(forms.values()).most_common()
        if others:
            right, wrong = (next(s for s in forms if forms[s] == f) for f in (usual, others[0][0]))
            message = f"{name_shares((wrong, right))} of a word are not the same function"
            places = _first_differences(unmasked, disagreement, wrong, right)
            raise Objection(MASKING, message, *places, shares=(wrong, right))


def _first_differences(
    unmasked: Unmasked, found: Disagreement, wrong: int, right: int
) -> list[Where]:
    """The first instructions that differ. Of two shares either may be wrong, so both count."""
    words = unmasked.words
    ours, theirs = (words.cone(nodes_in([found.versions[share]])) for share in (wrong, right))
    sides = [ours - theirs]
    if len(found.versions) <= 2 or not sides[0]:
        sides.append(theirs - ours)
    firsts = (min((n for n in side if words.ops[n] != LEAF), default=None) for side in sides)
    return [words.made_at[node] for node in firsts if node is not None] or [found.where]
