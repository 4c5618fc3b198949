"""The names in generated files. A user's name appears only behind a prefix."""

from __future__ import annotations

import re
from collections.abc import Sequence

from maskc.ir.circuit import Circuit
from maskc.support.errors import MaskcError, SourceError
from maskc.support.source import Span

PORT_SUFFIXES = ("t", "encode", "decode", "refresh", "from_shares", "to_shares")
"""Not `wipe`: only an export can have that name too, and the port then goes without."""

_LONGEST_NAME = 200
"""So that every file name made from it fits in 255 bytes."""
_STANDARD_HEADERS = (
    "assert complex ctype errno features fenv float inttypes iso646 limits locale math newlib "
    "setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn "
    "string tgmath threads time uchar wchar wctype"
)
_TAKEN = re.compile(
    r"""
    (u?int(_least|_fast)?\d+ | u?intptr | u?intmax | size | ptrdiff | max_align | nullptr
        | w?char\d* | wint)_t
    | (U?INT(_LEAST|_FAST)?\d+ | U?INTPTR | U?INTMAX | SIZE | PTRDIFF | WCHAR | WINT | SIG_ATOMIC)
        _(MAX|MIN|C|WIDTH)
    | (static|dynamic|const|reinterpret)_cast | static_assert | thread_local | typeof_unqual
    | (and|or|xor|not)_eq | co_(await|return|yield)
    | _[A-Z_]\w*
    """,
    re.VERBOSE,
)
"""Names with an underscore that C, C++ or their headers may already use."""


def build_name(circuit: Circuit, chosen: str | None) -> str:
    """The build's name, which prefixes its C names. Raises if one of those would clash."""
    hint = "choose another with --name"
    if chosen is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", chosen):
        hint = "use ASCII letters, digits and _, and do not start with a digit"
        raise MaskcError(f"the name '{chosen}' is not a C identifier", hint)
    name = chosen or _identifier(circuit.name)
    if len(name) > _LONGEST_NAME:
        raise MaskcError(f"the name '{name[:40]}...' is over {_LONGEST_NAME} characters long", hint)
    if re.fullmatch(r"maskc|maskc_chacha(8|20)(_\w*)?", name.lower()):  # every build's headers
        raise MaskcError(f"the name '{name}' is reserved", hint)
    if name.lower() in _STANDARD_HEADERS.split():
        raise MaskcError(f"{name}.h would hide the C library's header of that name", hint)
    _check_symbols(circuit, name)
    return name


def _identifier(stem: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", stem)
    if re.match(r"_*$|_[A-Z_]", name):  # C keeps these for itself
        return f"circuit{name}"
    return f"_{name}" if name[0].isdigit() else name


def request_macro(name: str) -> str:
    return f"{name.upper()}_MAX_REQUEST_WORDS"


def check_prefixes_are_free(circuit: Circuit, name: str, words: Sequence[str], user: str) -> None:
    """Raise if a C name starts with NAME_word_, in any case: the feature `user` needs those."""
    for symbol, owner, span in _symbols(circuit, name):
        for prefix in (f"{name}_{word}_" for word in words):
            if f"{symbol}_".lower().startswith(prefix.lower()):
                message = f"{owner} would be called {symbol} in C, but {user} keeps {prefix}*"
                raise SourceError(span, message, "rename it")


def _symbols(circuit: Circuit, name: str) -> list[tuple[str, str, Span]]:
    return [
        (f"{name}_{port.name}_{suffix}", f"the port '{port.name}'", port.span)
        for port in circuit.ports.values()
        for suffix in PORT_SUFFIXES
    ] + [(f"{name}_{e.name}", f"the export '{e.name}'", e.span) for e in circuit.exports.values()]


def _check_symbols(circuit: Circuit, name: str) -> None:
    macros = (request_macro(name), f"{name}_H_INCLUDED", "MASKC_H_INCLUDED", "MASKC_MUST_USE")
    owners = dict.fromkeys(macros, "the headers")
    for symbol, owner, span in _symbols(circuit, name):
        if _TAKEN.fullmatch(symbol):
            message = f"{owner} would be called {symbol} in C, where that name is reserved"
            raise SourceError(span, message, "rename it, or choose another prefix with --name")
        if owners.setdefault(symbol, owner) != owner:
            message = f"{owner} and {owners[symbol]} would both define {symbol} in C"
            raise SourceError(span, message, "rename one of them")
