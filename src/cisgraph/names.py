"""Resolves the names in a user's files to the symbols of the gene coordinates file.

That file is the anchor: its symbols name the nodes, old or new, and a table of names only leads
other spellings and ids to them. So two genes of that file never merge.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, Self

from cisgraph.tally import Tally

NAMES_REMEMBERED = 2**17  # hundreds of networks spell the same genes
ID = re.compile(r"(ENSG\d+)(?:\.\d+(?:_\w+)?)?|(\d+)(?:\.0)?|(HGNC:\d+)", re.IGNORECASE)
_MONTH = "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC"
_DATES = [
    re.compile(rf"(?P<day>\d\d?)[-. ]+(?P<month>{_MONTH})(?:[-. ]+\d+)?"),
    re.compile(rf"(?P<month>{_MONTH})-(?P<day>\d\d)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)(?:[ T]00:00:00)?"),
    re.compile(r"(?P<month>)(?P<day>)\d\d?[/.]\d\d?[/.]\d{2,4}"),  # day or month first: unknown
]
# Mar-01 and Mar-02 are absent: each is both a MARC and a MARCH gene.
_SYMBOL_OF_DATE = (
    {(month, day): f"MARCH{day}" for month in ("MAR", "03") for day in range(3, 12)}
    | {(month, day): f"SEPT{day}" for month in ("SEP", "SEPT", "09") for day in range(1, 15)}
    | {(month, 15): "SEP15" for month in ("SEP", "SEPT", "09")}
    | {(month, 1): "DEC1" for month in ("DEC", "12")}
)


class How(Enum):
    """How a name was resolved; the value is the reason that is reported."""

    EXACT = ""
    SPELLING = "names matched in another letter case, or by their approved symbol"
    ID = "ids mapped to symbols"
    PREVIOUS = "previous symbols updated"
    DATE = "symbols repaired that a spreadsheet had made into dates"
    UNKNOWN = "names that no gene table holds, kept as given"
    AMBIGUOUS = "names that could mean several genes, kept as given"
    UNMAPPED = "ids that no table of names holds"
    LOST = "symbols that a spreadsheet made into dates, beyond repair and left out"


class Match(NamedTuple):
    symbol: str
    how: How
    given: str


@dataclass
class NameLinks:
    """What tables of names say, in their own symbols. Keys are in capitals."""

    approved: dict[str, str] = field(default_factory=dict)
    previous: dict[str, list[str]] = field(default_factory=dict)
    ids: dict[str, list[str]] = field(default_factory=dict)


@lru_cache(NAMES_REMEMBERED)
def plain_id(name: str) -> str | None:
    """An Entrez, Ensembl or HGNC id without its version, or None for any other name."""
    found = ID.fullmatch(name)
    return found[found.lastindex or 0].upper() if found else None


@lru_cache(NAMES_REMEMBERED)
def undate(name: str) -> str | None:
    """The symbol that a spreadsheet made into this date; None if unsure; other names unchanged."""
    for pattern in _DATES:
        if date := pattern.fullmatch(name.upper()):
            return _SYMBOL_OF_DATE.get((date["month"], int(date["day"] or 0)))
    return name


class GeneNames:
    def __init__(self, genes: Iterable[str] = (), links: NameLinks | None = None) -> None:
        """`links` must lead to the genes' own symbols already, as `anchor` makes them."""
        self.genes = frozenset(genes)
        self.links = links or NameLinks()
        # GENCODE 19 has loci such as C2ORF15 beside HGNC's C2orf15 style, and in one case
        # both spellings as two genes. In such a file that difference of case is meant.
        meant = any("orf" in gene and not gene.islower() for gene in self.genes)
        self._by_capitals = {
            gene.upper(): gene
            for gene in sorted(self.genes)
            if not (meant and "ORF" in gene and re.search(r"C[\dXY]+ORF\d", gene))
        }

    @classmethod
    def anchor(cls, genes: Sequence[str], gene_ids: Sequence[str], tables: NameLinks) -> Self:
        """Point the tables' names at the genes that they stand for."""
        claims: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for gene, gene_id in zip(genes, gene_ids, strict=True):
            key = gene.upper()
            evidence = [
                [gene] if tables.approved.get(key) == gene else [],
                tables.ids.get(gene_id, []),
                [tables.approved[key]] if key in tables.approved else [],
                tables.previous.get(key, []),
            ]
            for strength, symbols in enumerate(evidence):
                if len(symbols) == 1:
                    claims[symbols[0]][strength].append(gene)
                    break
        best = {symbol: rivals[min(rivals)] for symbol, rivals in claims.items()}
        gene_of = {symbol: rivals[0] for symbol, rivals in best.items() if len(rivals) == 1}
        gene_of |= {gene: gene for gene in genes}

        names = cls(genes)
        links = names.links
        links.approved = {key: gene_of.get(name, name) for key, name in tables.approved.items()}
        links.previous = {
            key: sorted({gene_of.get(symbol, symbol) for symbol in symbols})
            for key, symbols in tables.previous.items()
        }
        for key, symbols in tables.ids.items():
            matches = [names.match(gene_of.get(symbol, symbol)) for symbol in symbols]
            if found := sorted({match.symbol for match in matches if match.how is not How.LOST}):
                links.ids[key] = found
        own_ids = defaultdict(list)
        for gene, gene_id in zip(genes, gene_ids, strict=True):
            if gene_id:
                own_ids[gene_id].append(gene)
        links.ids |= own_ids
        return names

    def to_json(self) -> str:
        return json.dumps({"genes": sorted(self.genes), **vars(self.links)}, sort_keys=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        content = json.loads(text)
        return cls(content.pop("genes"), NameLinks(**content))

    def is_gene(self, symbol: str) -> bool:
        return symbol in self.genes or symbol.upper() in self.links.approved

    def match(self, name: str, *, regulator_only: bool = False) -> Match:
        """Resolve one name. Aliases are never used: too many of them name several things."""
        if name in self.genes:
            return Match(name, How.EXACT, name)
        key = name.upper()
        if symbol := self._by_capitals.get(key) or self.links.approved.get(key):
            return Match(symbol, How.EXACT if symbol == name else How.SPELLING, name)
        if gene_id := plain_id(name):
            if gene_id not in self.links.ids:
                return Match(gene_id, How.UNMAPPED, name)
            candidates, how = self.links.ids[gene_id], How.ID
        elif (repaired := undate(name)) != name:
            if repaired is None:
                return Match(name, How.LOST, name)
            return Match(self.match(repaired).symbol, How.DATE, name)
        elif key in self.links.previous and not (regulator_only and self._is_family(key)):
            candidates, how = self.links.previous[key], How.PREVIOUS
        else:
            return Match(name, How.UNKNOWN, name)
        if len(candidates) > 1:
            return Match(name, How.AMBIGUOUS, name)
        return Match(candidates[0], how, name)

    def best_match(self, names: Sequence[str], *, regulator_only: bool = False) -> Match:
        """Resolve a gene given by several names: the first that reaches coordinates counts."""
        matches = []
        for name in names:
            matches.append(self.match(name, regulator_only=regulator_only))
            if matches[-1].symbol in self.genes:
                return matches[-1]
        return min(matches, key=lambda match: match.how in (How.UNMAPPED, How.LOST))

    def _is_family(self, key: str) -> bool:
        """STAT was once the symbol of SOAT1, but as a regulator it means STAT1, STAT2, ..."""
        return sum(key + member in self.links.approved for member in "123456789ABCDEFG") > 1

    def report(self, matches: Collection[Match], tally: Tally) -> None:
        by_how = defaultdict(list)
        for match in matches:
            by_how[match.how].append(match.given)
        for how in How:
            if how is not How.EXACT and (self.genes or how is not How.UNKNOWN):
                tally.names(how.value, by_how[how])
        tally.names(
            "symbols taken as they stand that another gene once had",
            (
                name
                for name in by_how[How.EXACT]
                if any(other != name for other in self.links.previous.get(name.upper(), ()))
            ),
        )
        if self.genes:
            placed = sum(match.symbol in self.genes for match in matches)
            share = placed / max(1, len(matches))
            tally.note(f"names with coordinates: {placed:,} of {len(matches):,} ({share:.1%})")


def unmatched_advice(matches: Sequence[Match]) -> str:
    """What to tell a user none of whose names reached a gene."""
    example = matches[0].given
    if sum(match.how is How.UNMAPPED for match in matches) > len(matches) / 2:
        return (
            f"its genes are ids such as {example}, and no table maps them to symbols; "
            "give one, such as HGNC's complete set, with --names beside the gene coordinates"
        )
    return f"none of its names, such as {example!r}, is among the genes with coordinates"


def match_loosely(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The known tissue for each name that means just one: `CD4+ T cells` is `cd4pos_t_cells`."""

    def loose(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold().replace("+", "pos"))

    by_key = defaultdict(list)
    for option in known:
        by_key[loose(option)].append(option)
    candidates = {name: [name] if name in known else by_key[loose(name)] for name in names}
    return {name: options[0] for name, options in candidates.items() if len(options) == 1}
