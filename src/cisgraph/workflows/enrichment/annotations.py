"""Annotations from files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cisgraph.analysis.enrichment.design import Annotation
from cisgraph.analysis.enrichment.options import BASELINE, MOST_ANNOTATIONS
from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import InputError
from cisgraph.loader.files import annotations as files
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.chains import read_chain
from cisgraph.loader.files.groups import read_annotation_groups
from cisgraph.loader.files.sources import (
    PathLike,
    Paths,
    Source,
    as_paths,
    check_name,
    find_files,
    read_source,
)
from cisgraph.names import match_loosely
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.enrichment.options import AnnotationFiles


@dataclass(frozen=True, eq=False)
class Annotations:
    """Annotations on one build. `tissues` ties some of them, by name, to a tissue."""

    items: list[Annotation]
    build: str
    tissues: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.items)


def annotations_from_files(
    paths: Paths, build: str, stated: AnnotationFiles, checksums: dict[str, str]
) -> Annotations:
    if unknown := stated.keys() - AnnotationFiles.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    chain = read_chain(chain_path) if (chain_path := stated.get("chain")) else None
    layout = files.Layout(
        known_build(build), stated.get("by"), stated.get("one_based", False), chain
    )
    tally, group = Tally(), stated.get("group")
    items = [
        Annotation(name, content, own_group)
        for own, own_group in [(stated.get("baseline", ()), BASELINE), (paths, _group(group or ""))]
        if as_paths(own)
        for name, content in _read(own, layout, checksums, tally)
    ]
    check_names(items)
    tissues: dict[str, str] = {}
    if groups := stated.get("groups"):
        items, tissues = _grouped(items, groups, checksums, tally)
    tally.count("of them baseline", sum(it.is_baseline for it in items))
    tally.count("groups", len({it.group for it in items} - {"", BASELINE}))
    tally.log(f"Read {len(items):,} annotations")
    return Annotations(items, chain.target if chain else layout.build, tissues)


def check_names(items: Sequence[Annotation]) -> None:
    if not 0 < len(items) <= MOST_ANNOTATIONS:
        raise InputError(f"1 to {MOST_ANNOTATIONS:,} annotations are used, not {len(items):,}")
    seen: set[str] = set()
    for annotation in items:
        if annotation.name in seen:
            raise InputError(f"two annotations are named {annotation.name!r}; rename one")
        seen.add(annotation.name)


def _group(name: str) -> str:
    return BASELINE if name.casefold() == BASELINE else name and check_name(name)


def _read(
    paths: Paths, layout: files.Layout, checksums: dict[str, str], tally: Tally
) -> list[tuple[str, files.Content]]:
    def parse(source: Source) -> tuple[dict[str, Intervals] | files.VariantPiece, Tally]:
        own = Tally()
        return files.read_annotation_file(source.recorded(checksums), layout, own), own

    found: list[tuple[str, files.Content]] = []
    pieces = []
    with find_files(paths, tally, distinct=False) as entries:
        wanted = [entry for entry in entries if not files.NOT_READ.search(entry.origin)]
        parsed = ordered_map(parse, (entry.read() for entry in wanted), readers())
        for entry, (content, notes) in zip(wanted, parsed, strict=True):
            tally.lines += [f"{entry.name}: {line}" for line in notes.lines]
            if isinstance(content, files.VariantPiece):
                pieces.append(content)
            else:
                found += content.items()
            if len(found) > MOST_ANNOTATIONS:
                raise InputError(
                    f"there are more than the limit of {MOST_ANNOTATIONS:,} annotations"
                )
    return [*found, *files.joined_tables(pieces, layout)]


def _grouped(
    items: list[Annotation], path: PathLike, checksums: dict[str, str], tally: Tally
) -> tuple[list[Annotation], dict[str, str]]:
    table = read_annotation_groups(read_source(path).recorded(checksums), tally)
    names = match_loosely(
        map(files.annotation_name, table["annotation"]), [it.name for it in items]
    )
    names |= match_loosely(table["annotation"], [it.name for it in items])
    table["own"] = [
        names.get(it) or names.get(files.annotation_name(it)) for it in table["annotation"]
    ]
    tally.names(f"names in {path} that no annotation has", table["annotation"][table["own"].isna()])
    if table["own"].isna().all():
        raise InputError(f"{path} names none of the annotations, such as {items[-1].name!r}")
    groups = dict(zip(table["own"], map(_group, table["group"]), strict=True))
    tissues = {own: it for own, it in zip(table["own"], table["tissue"], strict=True) if it}
    grouped = [
        it if it.is_baseline else replace(it, group=groups.get(it.name, it.group)) for it in items
    ]
    return grouped, {it.name: tissues[it.name] for it in items if it.name in tissues}
