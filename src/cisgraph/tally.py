"""Counts of what was dropped, renamed or assumed, by reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cisgraph.progress import log

EXAMPLES_SHOWN = 3


@dataclass
class Tally:
    lines: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.lines.append(text)

    def count(self, reason: str, number: int) -> None:
        if number:
            self.note(f"{reason}: {number:,}")

    def names(self, reason: str, names: Iterable[str]) -> None:
        listed = sorted(names)
        if listed:
            shown = ", ".join(sorted(set(listed))[:EXAMPLES_SHOWN])
            more = ", ..." if len(set(listed)) > EXAMPLES_SHOWN else ""
            self.note(f"{reason}: {len(listed):,} ({shown}{more})")

    def log(self, heading: str = "") -> None:
        if heading:
            log.info("\n  ".join([heading, *self.lines]))
        elif self.lines:
            log.info("\n".join(self.lines))
