"""Check JSON or TOML against a structure declared with pydantic, and word the first mistake.

pydantic takes a tenth of a second to load, so nothing that a compile needs may import this.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Self, TypeVar

import pydantic
from pydantic import AfterValidator, BaseModel, Field, Strict

from maskc.support.errors import MaskcError, suggest
from maskc.support.version import JSON_FORMAT

_EXPECTED: dict[str, type] = {
    "string_type": str,
    "int_type": int,
    "greater_than_equal": int,
    "bool_type": bool,
    **dict.fromkeys(("list_type", "tuple_type", "frozen_set_type"), list),
    **dict.fromkeys(("dict_type", "model_type"), dict),
}
"""The type that was wanted, by pydantic's name for the error."""
_CAUSES = {"missing": "is missing", "missing_argument": "is missing", "too_long": "is not a pair"}

_Item = TypeVar("_Item")
_Structure = TypeVar("_Structure")
Natural = Annotated[int, Field(ge=0)]
Items = Annotated[tuple[_Item, ...], Strict(False)]
"""A list in the document, and a tuple once it is read. Its items are still strict."""
Pair = Annotated[tuple[Natural, Natural], Strict(False)]


@dataclass
class Mistake(ValueError):
    """What is wrong with one value. A validator raises it, and `validate` completes the path."""

    cause: str
    """Continues the name of the key, as in "is missing"."""
    hint: str = ""
    path: tuple[str | int, ...] = ()
    expected: type | None = None
    """Set if the value has the wrong type, or is negative."""
    found: object = None


class UnknownKey(Mistake):
    pass


class Structure(BaseModel, strict=True):
    """An object whose values have exactly the declared types. Other keys are ignored."""


class ClosedStructure(Structure, extra="allow"):
    """A structure that refuses other keys, with a guess at the one that was meant."""

    @pydantic.model_validator(mode="after")
    def _refuse_other_keys(self) -> Self:
        known = type(self).model_fields
        for key in self.model_extra or ():
            hint = suggest(key.lower(), known, f"the keys here are {', '.join(known)}")
            raise UnknownKey("is not a known key", hint, (key,))
        return self


def one_of(known: Collection[str]) -> AfterValidator:
    def check(text: str) -> str:
        if text not in known:
            hint = suggest(text.lower(), known, f"the values are {', '.join(known)}")
            raise Mistake(f"cannot be '{text}'", hint)
        return text

    return AfterValidator(check)


def validate(structure: type[_Structure], data: object) -> _Structure:
    """Raises the first `Mistake`, in the order in which the keys are declared."""
    try:
        return pydantic.TypeAdapter(structure).validate_python(data)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
    if isinstance(mistake := error.get("ctx", {}).get("error"), Mistake):
        mistake.path = error["loc"] + mistake.path
        raise mistake
    if expected := _EXPECTED.get(error["type"]):
        cause = f"is not a valid {expected.__name__}"
    else:
        cause = _CAUSES.get(error["type"], f"is not valid: {error['msg']}")
    raise Mistake(cause, path=error["loc"], expected=expected, found=error["input"])


def read_json(structure: type[_Structure], file: str, text: str | bytes, hint: str) -> _Structure:
    """Read a file that maskc wrote and anyone may have edited. `hint` says how to get it back."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise damaged(file, Mistake(f"is not JSON: {error}"), hint) from None
    try:
        if (found := validate(_Versioned, data).format) != JSON_FORMAT:
            message = f"'{file}' has format {found}"
            raise MaskcError(message, f"this one reads format {JSON_FORMAT}; use a newer maskc")
        return validate(structure, data)
    except Mistake as mistake:
        raise damaged(file, mistake, hint) from None


def damaged(file: str, mistake: Mistake, hint: str) -> MaskcError:
    what = f"'{'.'.join(map(str, mistake.path))}'" if mistake.path else "it"
    guess = f"; {mistake.hint}" if mistake.hint else ""
    return MaskcError(f"'{file}' is damaged: {what} {mistake.cause}{guess}", hint)


class _Versioned(Structure):
    format: Natural
