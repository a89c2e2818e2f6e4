"""Motif instances: BED, FIMO's output, or the layouts of the paper's authors."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import Intervals
from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import Table
from cisgraph.names import GeneNames, How
from cisgraph.tally import Tally

AUTHORS_OFFSET = 0.1  # their files hold 0 to 0.9 for confidences of 0.1 to 1
MOTIF_KEYS = ["tf", "motifaltid", "motif", "motifname", "name", "motifid", "patternname"]
_AUTHORS_NAME = re.compile(r"(?P<tf>[^_]+)_(?:known|disc)?\d+(?:_\dmer)?(?P<control>_C\d+)?")
_DECORATION = re.compile(r"^MA\d{4}\.\d+[._ ]|\(.*$|_(HUMAN|MOUSE)\b.*$|\.H1\d[A-Z]+\..*$")


def read_motifs(
    sources: Iterable[Source],
    near: Intervals,
    names: GeneNames,
    motif_tfs: dict[str, list[str]] | None,
    scale: str | None,
    tally: Tally,
) -> tuple[pd.DataFrame, list[str]]:
    """The instances that touch `near`, with a `tf` number and a `confidence`; and the TFs."""
    pieces, total = [], 0
    near = near.merged()
    for source in sources:
        rows = regions.on_chromosomes(_instances(source, tally), source.origin, tally)
        total += len(rows)
        pieces.append(rows[Intervals.of(rows).touches(near)].drop(columns="strand"))
    rows = pd.concat(pieces, ignore_index=True)
    tally.note(f"instances at an element: {len(rows):,} of {total:,}")
    if rows.empty:
        raise InputError("no motif instance lies at any element; are both on the same build?")
    rows["motif"], distinct = pd.factorize(rows["motif"])
    motifs: list[str] = distinct.tolist()
    rows["confidence"] = _confidences(rows, motifs, scale, tally)

    given = [_tfs_of(motif, motif_tfs) for motif in motifs]
    tally.names(
        "control motifs, or motifs without a TF, left out",
        (motif for motif, tfs in zip(motifs, given, strict=True) if not tfs),
    )
    matches = {tf: names.match(tf, regulator_only=True) for tfs in given for tf in tfs}
    names.report(matches.values(), tally)
    pairs = pd.DataFrame(
        [
            (number, matches[tf].symbol)
            for number, tfs in enumerate(given)
            for tf in tfs
            if matches[tf].how is not How.LOST
        ],
        columns=["motif", "tf"],
    )
    pairs["tf"], tfs = pd.factorize(pairs["tf"], sort=True)
    tally.count("instances of confidence 0, left out", int((rows["confidence"] == 0).sum()))
    rows = rows[rows["confidence"] > 0].merge(pairs, on="motif")
    if rows.empty:
        raise InputError("no motif instance is left with a TF and a confidence above 0")
    return rows[["chromosome", "start", "end", "tf", "confidence"]], tfs.tolist()


def _is_fimo(keys: list[str]) -> bool:
    return {"sequencename", "start", "stop"} <= set(keys)


def _instances(source: Source, tally: Tally) -> pd.DataFrame:
    table = read_table(
        source, lambda keys: _is_fimo(keys) or regions.heads_places(keys), tally, columns=4
    )
    if _is_fimo(table.keys):
        rows, name, score = _fimo_places(table), _name_column(table), table.find(["score"])
    elif columns := regions.place_columns(table):
        zero_based = regions.is_bed(table, columns, source.name)
        rows = regions.places(table, columns, None, zero_based=zero_based)
        name, score = _name_column(table), table.find(["confidence", "score"])
    elif table.matches(3, r"\d+").all() and not table.matches(1, r"\d{3,}").any():
        # Kheradpour's lists have the motif first, are 1-based, and come in a file per confidence.
        rows = regions.places(table, [1, 2, 3], None, zero_based=False)
        level = re.search(r"0\.\d$", source.name)
        return rows.assign(
            motif=regions.text_of(table, 0), score=float(level[0]) if level else np.nan
        )
    else:
        rows, name, score = regions.places(table, [0, 1, 2], None, zero_based=True), 3, 4
    scores = regions.optional_numbers(table, score)
    if score is not None and not np.isnan(scores).all():
        table.refuse(~np.isfinite(scores), score, "is no score")
    motifs = regions.text_of(table, name)
    table.refuse((motifs == "").to_numpy(), name, "stands where a motif's name should be")
    return rows.assign(motif=motifs, score=scores)


def _name_column(table: Table) -> int:
    for key in MOTIF_KEYS:  # FIMO leaves the name empty if its motif file has none
        if (column := table.find([key])) is not None and table.matches(column, ".+").any():
            return column
    raise InputError(f"{table.origin} has no column of motif names; head it `motif`")


def _fimo_places(table: Table) -> pd.DataFrame:
    """FIMO counts from 1 within each sequence, which `bedtools getfasta` names by its place."""
    columns = [table.choose(key) for key in ("sequencename", "start", "stop")]
    rows = regions.places(table, columns, None, zero_based=False)
    sequences = regions.parse_loci(table.text(columns[0]))
    cut_out = sequences["chromosome"] != ""
    if cut_out.any():
        too_far = cut_out & (rows["end"] > sequences["end"] - sequences["start"] + 1)
        table.refuse(too_far.to_numpy(), columns[2], "lies beyond the end of its sequence")
        rows["chromosome"] = rows["chromosome"].mask(cut_out, sequences["chromosome"])
        rows[["start", "end"]] += sequences[["start"]].to_numpy()
    return rows


def _confidences(
    rows: pd.DataFrame, motifs: list[str], scale: str | None, tally: Tally
) -> pd.Series[float]:
    scores = rows["score"]
    if scores.isna().all() or (scale is None and (scores == 0).all()):
        tally.note("no scores, so each confidence is 1")
        return pd.Series(1.0, rows.index)
    if scores.isna().any():
        raise InputError("some files of motif instances have scores, and others have none")
    if scale is None:
        in_tenths = scores.isin(np.arange(10) / 10).all()
        authors = in_tenths and all(map(_AUTHORS_NAME.fullmatch, motifs))
        scale = "authors" if authors else "confidence" if scores.between(0, 1).all() else "rank"
    if scale == "rank":
        tally.note("scores read as match scores: a confidence is the rank within its motif")
        return scores.groupby(rows["motif"]).rank(method="max", pct=True)
    if scale == "authors":
        scores = (scores + AUTHORS_OFFSET).round(12)
    if not scores.between(0, 1).all():
        raise InputError(
            "motif confidences must lie from 0 to 1; for scores use --motif-scale rank"
        )
    tally.note("scores read as confidences" + (", plus the authors' 0.1" * (scale == "authors")))
    return scores


def _tfs_of(motif: str, motif_tfs: dict[str, list[str]] | None) -> list[str]:
    authors = _AUTHORS_NAME.fullmatch(motif)
    if motif_tfs is not None:
        return motif_tfs.get(re.sub(r"_\dmer$", "", motif).upper(), [])
    if authors:
        return [] if authors["control"] else [authors["tf"].upper()]
    # JASPAR writes mouse factors as `Klf4`, and a pair as `FOS::JUN`.
    return [tf for tf in _DECORATION.sub("", motif).upper().split("::") if tf]


def read_motif_tfs(source: Source, tally: Tally) -> dict[str, list[str]]:
    """Two columns, motif and TF. A cell may list several TFs."""
    table = read_table(source, lambda keys: bool({"motif", "motifid"} & set(keys)), tally)
    motif = table.find(["motif", "motifid"]) or 0
    tfs = table.find(["tf", "tfs", "gene", "symbol"])
    listed = table.text(int(motif == 0) if tfs is None else tfs).to_pylist()
    found: dict[str, list[str]] = {}
    for name, cell in zip(table.text(motif).to_pylist(), listed, strict=True):
        found.setdefault(name.upper(), []).extend(re.findall(r"[^\s,;|:]+", cell))
    return found
