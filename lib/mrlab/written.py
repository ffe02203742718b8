"""A YAML file as it was written: every value is still text, and knows its line.

YAML's own typing reads 010 as 8, NO as false and 1e-9 as text, so types come from declarations instead.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml

from mrlab.errors import MrlabError, at, unknown

T = TypeVar("T")
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NOTHING = ("", "~", "null", "Null", "NULL")


class Located(MrlabError):
    """An error that already names its line."""


@dataclass(frozen=True)
class Written:
    file: str
    node: yaml.Node

    @classmethod
    def read(cls, path: Path) -> "Written":
        try:
            node = yaml.compose(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            raise at(str(path), line, f"{error.problem}; mend the YAML") from None
        except (yaml.YAMLError, OSError) as error:
            raise at(str(path), None, f"{str(error).splitlines()[0]}; make it a readable UTF-8 file") from None
        if node is None:
            raise at(str(path), None, "the file is empty; see the docs for its keys")
        return cls(str(path), node)

    def error(self, problem: object) -> MrlabError:
        return Located(*at(self.file, self.node.start_mark.line + 1, str(problem)).args)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this value's line to errors raised inside."""
        try:
            yield
        except Located:
            raise
        except MrlabError as error:
            raise self.error(error) from None

    def mapping(self, what: str = "key", known: Iterable[str] | None = None) -> dict[str, "Written"]:
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("expected `name: value` pairs here")
        pairs: dict[str, Written] = {}
        for key, value in ((Written(self.file, key), value) for key, value in self.node.value):
            if known is not None and key.text() not in known:
                raise key.error(unknown(what, key.text(), known))
            if key.text() in pairs:
                raise key.error(f"{key.text()} is given twice; keep one")
            pairs[key.text()] = Written(self.file, value)
        return pairs

    def items(self) -> list["Written"]:
        """The members of a list. A single value counts as a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self]
        if not self.node.value:
            raise self.error("the list is empty; give at least one value")
        return [Written(self.file, node) for node in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected a single value here")
        return str(self.node.value)

    def plain(self) -> Any:
        """Text, None, and lists and dicts of those."""
        if isinstance(self.node, yaml.MappingNode):
            return {key: value.plain() for key, value in self.mapping().items()}
        if isinstance(self.node, yaml.SequenceNode):
            return [Written(self.file, node).plain() for node in self.node.value]
        return None if self.text() in NOTHING and not getattr(self.node, "style", None) else self.text()

    def guessed(self) -> Any:
        """The value as JSON would read it, or else as text, for a parameter that declares no type."""
        if isinstance(self.node, yaml.MappingNode):
            return {key: value.guessed() for key, value in self.mapping().items()}
        if isinstance(self.node, yaml.SequenceNode):
            return [Written(self.file, node).guessed() for node in self.node.value]
        try:
            return self.plain() if getattr(self.node, "style", None) else json.loads(self.text())
        except ValueError:
            return self.plain()

    def converted(self, convert: Callable[[str], T], expected: str) -> T:
        text = self.text()
        try:
            return convert(text)
        except (ValueError, KeyError):
            raise self.error(f"{text!r} is not {expected}") from None

    def truth(self) -> bool:
        return self.converted(lambda text: TRUTH[text.lower()], "true or false")

    def positive(self, kind: Callable[[str], T], what: str) -> T:
        expected = f"valid for {what}; give a {'whole ' * (kind is int)}number above 0"
        value: Any = self.converted(kind, expected)
        if not 0 < value < float("inf"):
            raise self.error(f"{self.text()!r} is not {expected}")
        return value
