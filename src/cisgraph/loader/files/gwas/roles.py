"""Which column of a file has which role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import filter as matching

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.gwas.options import P_SCALES
from cisgraph.errors import InputError, UnknownName
from cisgraph.loader.files.builds import NAMES
from cisgraph.loader.files.gwas.formats import (
    ALLELE_PAIRS,
    FORMATS,
    FROM_ID,
    HEADINGS,
    UNKNOWN,
    Format,
)
from cisgraph.loader.files.tables import Table, key

STATISTICS = ("p", "neg_log10_p", "z", "beta", "odds_ratio")
EFFECTS = ("beta", "odds_ratio", "z")
IGNORED = "none"
_NAMING = {*" ".join(HEADINGS[role] for role in ("id", "position")).split()}
_MEASURES = {*" ".join(HEADINGS[role] for role in STATISTICS).split()}


@dataclass(frozen=True)
class Stated:
    """What a user states about a file. `columns` maps a role to a heading, a number or `none`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    p_scale: str | None = None
    n: float | None = None
    forward_strand: bool = False

    def __post_init__(self) -> None:
        check_choice("p scale", self.p_scale, P_SCALES)
        for role in self.columns:
            if role not in (*HEADINGS, "study"):
                raise UnknownName("role of a column", role, [*HEADINGS, "study"])
        if self.n is not None and not 1 <= self.n < 1e10:
            raise InputError("the sample size must be a positive number")

    def is_header(self, keys: list[str]) -> bool:
        named = {key(str(it)) for it in self.columns.values()} - {*map(str, range(1000))}
        found = {*keys} & (_NAMING | _MEASURES | named)
        return keys[:2] == ["chrom", "pos"] or len(found) > 1


@dataclass(frozen=True)
class Roles:
    """`others` may hold the other allele, and `ids` an rsID or a place. `doubt` is as in `Gwas`."""

    format: Format
    columns: dict[str, int]
    ids: list[int]
    others: list[int]
    p_scale: str
    build: str | None
    n: float | None
    doubt: str


def find_roles(table: Table, stated: Stated, build: str | None) -> Roles:
    """`build` chooses among places that are given in several builds."""
    chosen = {
        role: table.choose(str(name))
        for role, name in stated.columns.items()
        if role != "study" and str(name).lower() != IGNORED
    }
    known = next((it for it in FORMATS if _has_format(table.keys, it)), UNKNOWN)
    unwanted = {role for role in stated.columns if role not in chosen}
    if chosen.keys() & {"p", "neg_log10_p"}:
        unwanted |= {"p", "neg_log10_p"}
    if chosen.keys() & {*EFFECTS}:
        unwanted |= {*EFFECTS}
    columns = _headerless(table)
    for role, headings in {**HEADINGS, **known.columns}.items():
        if role != "id" and role not in {*chosen, *unwanted}:
            columns |= _first(table, role, headings)
    headed_build, places = _places_of_a_build(table, build, columns)
    columns = {
        role: column
        for role, column in (columns | places).items()
        if role not in unwanted and column not in chosen.values()
    } | chosen

    id_keys = known.columns.get("id", HEADINGS["id"]).split()
    ids = [column for it in id_keys for column, own in enumerate(table.keys) if own == it]
    ids = [columns.pop("id")] if "id" in columns else [] if "id" in unwanted else ids
    others, doubt = _alleles(table, known, columns, unwanted)
    _check_enough(table, columns, ids)
    scale = "p"
    if "p" not in columns and "neg_log10_p" in columns:
        columns["p"] = columns.pop("neg_log10_p")
        scale = known.log_scale if table.keys[columns["p"] :][:1] == ["logp"] else "neg-log10"
    elif "p" in chosen and re.match(
        "neglog|minuslog|mlog|log10p", "".join(table.keys[chosen["p"] :][:1])
    ):
        scale = "neg-log10"
    counts = [int(it[1]) for own in table.keys if (it := re.fullmatch(r"frq[au](\d+)", own))]
    stated_build = known.build or (headed_build if "position" not in chosen else None)
    n = stated.n or (sum(counts) if len(counts) == 2 else None)
    return Roles(known, columns, ids, others, stated.p_scale or scale, stated_build, n, doubt)


def _has_format(keys: list[str], candidate: Format) -> bool:
    return all(matching(keys, it) for it in candidate.needs.split()) and not any(
        matching(keys, it) for it in candidate.lacks.split()
    )


def _first(table: Table, role: str, headings: str) -> dict[str, int]:
    for heading in headings.split():
        if len(found := matching(table.keys, heading)) > 1:
            listed = ", ".join(it for it in table.header if key(it) in found)
            raise InputError(
                f"{table.origin} has several columns for {role} ({listed}); "
                f"name one with --column {role}=COLUMN"
            )
        if found:
            return {role: table.keys.index(found[0])}
    return {}


def _headerless(table: Table) -> dict[str, int]:
    """BED rows of one base each, with an id and a p-value."""
    if table.header or table.width != 5:
        return {}
    if not (table.matches(1, r"\d{1,9}") & table.matches(2, r"\d{1,9}")).all():
        return {}
    single = (table.positions(2) - table.positions(1) == 1).mean() > 0.9
    return {"chromosome": 0, "position": 2, "id": 3, "p": 4} if single else {}


def _places_of_a_build(
    table: Table, wanted: str | None, plain: Mapping[str, int]
) -> tuple[str | None, dict[str, int]]:
    """Headings such as `pos_b37`, `BP19` and `hg18chr`, and the build that they name."""
    found: dict[str, dict[str, int]] = {}
    for build, names in NAMES.items():
        tag = "|".join([*names, build[2:], f"build{names[-1]}"])
        for role, stem in [("chromosome", "chr(c|om|omosome)?"), ("position", "bp|pos(ition)?")]:
            for column, own in enumerate(table.keys):
                if re.fullmatch(f"({stem})({tag})|({tag})({stem})", own):
                    found.setdefault(build, {})[role] = column
    if wanted in found:
        return wanted, found[str(wanted)]
    if not found or {"chromosome", "position"} <= plain.keys():
        return None, {}
    if len(found) > 1:
        raise InputError(f"{table.origin} has places on {' and '.join(found)}; choose with --build")
    return found.popitem()


def _alleles(
    table: Table, known: Format, columns: dict[str, int], unwanted: set[str]
) -> tuple[list[int], str]:
    """Put the effect allele into `columns`. Returns the other's columns, and any doubt."""
    listed = [
        table.keys.index(found[0])
        for heading in known.alleles.split()
        if (found := matching(table.keys, heading))
    ]
    pair = listed or next(
        ([*map(table.keys.index, it)] for it in ALLELE_PAIRS if {*it} <= {*table.keys}), []
    )
    other = columns.pop("other_allele", None)
    if "effect_allele" in unwanted:
        return [], ""
    has_effects = bool(columns.keys() & {*EFFECTS})
    doubt = ""
    if "effect_allele" not in columns and (rest := [it for it in pair if it != other]):
        columns["effect_allele"] = rest[0]
        if has_effects and not listed and other not in pair:
            names = " or ".join(table.header[it] for it in pair)
            doubt = f"its header does not say whether the effects are those of {names}"
    elif "effect_allele" not in columns and has_effects and known.alleles != FROM_ID:
        doubt = "it has effects, but no column is headed as their allele"
    others = [other] if other is not None else [] if "other_allele" in unwanted else pair
    advice = "name the effect allele with --column effect_allele=COLUMN"
    others = [it for it in others if it != columns.get("effect_allele")]
    return others, doubt and f"{table.origin}: {doubt}; {advice}"


def _check_enough(table: Table, columns: Mapping[str, int], ids: list[int]) -> None:
    has_ratio = "se" in columns and columns.keys() & {"beta", "odds_ratio"}
    listed = ", ".join(table.header[:25]) or f"1 to {table.width}"
    if not (columns.keys() & {"p", "neg_log10_p", "z"} or has_ratio):
        lacking = "p-values or z-scores", "p=COLUMN or z=COLUMN"
    elif not (ids or {"chromosome", "position"} <= columns.keys()):
        lacking = "the variants' places or ids", "chromosome=COLUMN, position=COLUMN or id=COLUMN"
    else:
        return
    raise InputError(
        f"{table.origin}: cannot tell which column holds {lacking[0]}; "
        f"name one of {listed} with --column {lacking[1]}"
    )
