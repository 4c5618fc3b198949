"""Read a source file and the files that it imports."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from maskc.frontend.files import make_source, read_source
from maskc.frontend.language.values import Value
from maskc.frontend.limits import MAX_IMPORT_DEPTH
from maskc.frontend.syntax import tree as syntax
from maskc.frontend.syntax.parse import parse
from maskc.ir.circuit import Export
from maskc.support import resources
from maskc.support.errors import MaskcError, SourceError, suggest
from maskc.support.source import Source, Span


@dataclass(eq=False)
class Definition:
    """A top-level constant, field or function, with the file whose names it sees."""

    item: syntax.Constant | syntax.Field | syntax.Function
    module: Module
    value: Value | None = None
    """The value of a constant, once it has been computed."""
    called: bool = False
    export: Export | None = None
    """For a function that has no body: the finished gates that it stands for."""


@dataclass(eq=False)
class Module:
    file: syntax.File
    names: dict[str, Definition] = field(default_factory=dict)
    imports: dict[str, Module] = field(default_factory=dict)

    def define(self, name: syntax.Name, definition: Definition) -> None:
        if name.text in self.names:
            first = self.names[name.text].item.name.span
            hint = f"rename it; the other is at {first}"
            raise SourceError(name.span, f"'{name.text}' is defined twice", hint)
        self.names[name.text] = definition


class Loader:
    def __init__(self, named: Mapping[str, Source] | None = None) -> None:
        """`named` has texts that are imported by a name, and are in no file."""
        self._named = named or {}
        self.modules: dict[object, Module] = {}
        """The files read so far, by `_identity`. Each comes before those that it imports."""
        self._loading: list[Module] = []

    def load(self, source: Source) -> Module:
        module = self.modules[self._identity(source)] = Module(parse(source))
        self._loading.append(module)
        for item in module.file.imports:
            imported = module.imports[item.origin.text] = self._import(item.origin)
            for name, alias in item.names:
                if name.text not in imported.names:
                    hint = suggest(name.text, imported.names, "check the name in that file")
                    message = f"'{item.origin.text}' does not define '{name.text}'"
                    raise SourceError(name.span, message, hint)
                module.define(alias, imported.names[name.text])
        for definition in module.file.definitions:
            module.define(definition.name, Definition(definition, module))
        self._loading.pop()
        return module

    def module_of(self, source: Source) -> Module:
        return self.modules.get(self._identity(source)) or self.load(source)

    def provide(self, module: Module) -> None:
        """Let a module that was not parsed be imported in place of its source."""
        self.modules[self._identity(module.file.source)] = module

    def _import(self, origin: syntax.Text) -> Module:
        source = self._find(origin)
        known = self.modules.get(self._identity(source))
        if known in self._loading:
            hint = "move what both files need into a third one"
            raise SourceError(origin.span, f"'{origin.text}' is imported in a circle", hint)
        if len(self._loading) >= MAX_IMPORT_DEPTH:
            hint = f"the limit is {MAX_IMPORT_DEPTH}"
            raise SourceError(origin.span, "imports nest too deeply", hint)
        return known or self.load(source)

    def _identity(self, source: Source) -> object:
        return os.path.realpath(source.path)

    def _find(self, origin: syntax.Text) -> Source:
        if origin.text in self._named:
            return self._named[origin.text]
        path, label = _locate(origin.text, origin.span)
        try:
            return read_source(path, label)
        except MaskcError as error:
            hint = "a path is taken from the folder of the file that imports it"
            raise SourceError(origin.span, error.message, hint) from None


class StoredSource(NamedTuple):
    label: str
    text: str
    imports: dict[str, int]


class StoredLoader(Loader):
    """Takes imports from the sources that a build has stored, where two may have one name."""

    def __init__(self, stored: Sequence[StoredSource]) -> None:
        super().__init__()
        sources = (make_source(each.label, each.label, each.text) for each in stored)
        self.sources = [replace(source, is_stored=True) for source in sources]
        self._imports = {s: each.imports for s, each in zip(self.sources, stored, strict=True)}

    def _identity(self, source: Source) -> object:
        return source

    def _find(self, origin: syntax.Text) -> Source:
        if (number := self._imports[origin.span.source].get(origin.text)) is None:
            message = f"the build has not kept '{origin.text}'"
            raise SourceError(origin.span, message, "compile the circuit again")
        return self.sources[number]


def _locate(name: str, span: Span) -> tuple[Path, str]:
    if name.endswith(".mc") and name.isprintable():
        label = posixpath.normpath(posixpath.join(posixpath.dirname(span.source.label), name))
        path = Path(span.source.path).parent / name
        return path, path.name if Path(name).is_absolute() else label
    built_in = resources.built_in_circuits()
    if name not in built_in:
        hint = suggest(name, built_in, "a file's name ends in .mc; `maskc list` shows the others")
        raise SourceError(span, f"there is no built-in circuit named '{name}'", hint)
    return built_in[name], built_in[name].name
