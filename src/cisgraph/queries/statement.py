"""A Cypher statement with its parameters, to run or to paste."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from textwrap import dedent, indent
from typing import Any

from cisgraph.graph import Transaction

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Statement:
    """Its last RETURN starts a line, and gives each column a name."""

    text: str
    parameters: dict[str, Any]

    def limited(self, limit: int | None) -> Statement:
        if limit is None:
            return self
        text, parameters = f"{self.text}\nLIMIT $limit", {**self.parameters, "limit": limit}
        return replace(self, text=text, parameters=parameters)

    def pasteable(self) -> str:
        """With each parameter's value in its place."""
        return re.sub(r"\$(\w+)", lambda name: literal(self.parameters[name[1]]), self.text)

    def run(self, tx: Transaction) -> Columns:
        last = self.text.rpartition("\nRETURN ")[2].partition("\nORDER BY")[0]
        names = re.findall(r"(\w+)(?:,\s|$)", re.sub(r"\nLIMIT .*", "", _outside_brackets(last)))
        # Many rows arrive over ten times as fast when they are packed into one.
        packed = f"CALL () {{\n{self.text}\n}} RETURN collect([{', '.join(names)}])"
        (rows,) = tx.run(packed, self.parameters).single(strict=True)
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def _outside_brackets(text: str) -> str:
    while (shorter := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", text)) != text:
        text = shorter
    return text


def filled(template: str, **parts: str) -> str:
    """Put each part in place of its `<NAME>`. Parts are Cypher, and never a user's text."""

    def part_for(found: re.Match[str]) -> str:
        part = filled(parts[found[2].lower()], **parts)
        return indent(part, found[1]) if found[1] else part

    return re.sub(r"(^ +)?<([A-Z_]+)>", part_for, dedent(template).strip(), flags=re.MULTILINE)


def any_of(types: Iterable[str]) -> str:
    """A choice of relationship types, which may be of none."""
    return "|".join(types) or "NO_TISSUE"


def literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "null" if value is None else str(value).lower().replace("e+", "e")
