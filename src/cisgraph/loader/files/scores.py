"""Gene p-values: Pascal's and MAGMA's output, or any table of genes and p."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.gwas.options import P_SCALES
from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.name_tables import NAME_KEYS, name_columns
from cisgraph.loader.files.p_values import (
    NEG_LOG10_KEYS,
    P_KEYS,
    SCALE_NAMES,
    floor_zeros,
    strengths,
)
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import Table, key
from cisgraph.names import GeneNames, How, Match, unmatched_advice
from cisgraph.tally import Tally

# Pascal writes p = 1 for these. Its other failures mark top genes, and stay.
PASCAL_FAILURE = "DAVIES_FAIL_FAREBROTHER_FAIL"


@dataclass(frozen=True)
class ScoreColumns:
    """What a user states about a file of scores. None leaves it to the header."""

    gene_column: str | None = None
    p_column: str | None = None
    p_scale: str | None = None

    def __post_init__(self) -> None:
        check_choice("p scale", self.p_scale, P_SCALES)


def read_scores(
    source: Source, names: GeneNames, stated: ScoreColumns, tally: Tally
) -> pd.DataFrame:
    """The table of `symbol`, `p`, `neg_log10_p` and `given_name`, sorted by symbol."""
    gene_keys = {key(stated.gene_column)} if stated.gene_column else NAME_KEYS
    p_keys = {key(stated.p_column)} if stated.p_column else {*P_KEYS, *NEG_LOG10_KEYS}
    table = read_table(
        source, lambda keys: bool(gene_keys & {*keys} and p_keys & {*keys} - {*"123456789"}), tally
    )
    gene_columns, p_column = _columns(table, stated)
    p, strength = _p_values(table, p_column, stated.p_scale, tally)

    failed = np.zeros(len(table), bool)
    if (status := table.find(["status"])) is not None:
        failed = table.matches(status, PASCAL_FAILURE)
    tally.count("genes that Pascal failed to score, left out", int(failed.sum()))
    tally.count("rows without a p-value, left out", int((np.isnan(strength) & ~failed).sum()))
    given = [
        [name for name in row if name]
        for row in zip(*map(table.name_list, gene_columns), strict=True)
    ]
    scored = np.flatnonzero(~np.isnan(strength) & ~failed).tolist()
    named = [row for row in scored if given[row]]
    tally.count("rows without a gene, left out", len(scored) - len(named))
    if not named:
        raise InputError(f"{source.origin} has no row with both a gene and a p-value")

    matches = [names.best_match(given[row]) for row in named]
    usable = np.array([match.how not in (How.UNMAPPED, How.LOST) for match in matches])
    if not usable.any() or (names.genes and names.genes.isdisjoint(m.symbol for m in matches)):
        raise InputError(f"{source.origin}: {unmatched_advice(matches)}")
    names.report(matches, tally)
    tally.count("rows left out for those ids and dates", int((~usable).sum()))
    scores = pd.DataFrame(matches, columns=Match._fields).rename(columns={"given": "given_name"})
    scores = scores.assign(p=p[named], neg_log10_p=strength[named])
    scores = scores.loc[usable, ["symbol", "p", "neg_log10_p", "given_name"]]
    distinct = one_score_per_gene(scores)
    tally.count(
        "further rows of a gene, of which the smallest p counts", len(scores) - len(distinct)
    )
    if (ties := distinct["neg_log10_p"].value_counts()).iloc[0] >= 50:
        tally.note(f"genes tied at p = {10 ** -ties.index[0]:.3g}: {ties.iloc[0]:,}")
    return distinct


def one_score_per_gene(scores: pd.DataFrame) -> pd.DataFrame:
    ordered = scores.sort_values(
        ["symbol", "neg_log10_p", "given_name"], ascending=[True, False, True]
    )
    return ordered.drop_duplicates("symbol", ignore_index=True)


def scores_checksum(scores: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(scores["symbol"].tolist()).encode())
    digest.update(scores["neg_log10_p"].to_numpy("<f8").tobytes())
    return digest.hexdigest()


def _columns(table: Table, stated: ScoreColumns) -> tuple[list[int], int]:
    genes = [table.choose(stated.gene_column)] if stated.gene_column else name_columns(table)
    p = table.choose(stated.p_column) if stated.p_column else table.find([*P_KEYS, *NEG_LOG10_KEYS])
    if not genes and p != 0 and (table.width == 2 or table.keys[:1] == [""]):
        genes = [0]
    if p is None and table.width == 2 and not table.header:
        p = 1
    if not genes or p is None:
        lacking, option = ("genes", "--gene-column") if not genes else ("p-values", "--p-column")
        columns = ", ".join(table.header[:15]) or f"1 to {table.width}"
        raise InputError(
            f"{table.origin}: cannot tell which column holds the {lacking}; "
            f"name one of {columns} with {option}"
        )
    return genes, p


def _p_values(
    table: Table, column: int, scale: str | None, tally: Tally
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """p and -log10 p. The second is exact also where the first is too small for a float."""
    if scale is None and table.header and table.keys[column] in NEG_LOG10_KEYS:
        scale = "neg-log10"
    if scale not in (None, "p"):
        tally.note(f"{table.describe(column)} read as {SCALE_NAMES[scale]}")
    values = table.numbers(column)
    strength = strengths(table, column, values, scale or "p")
    p = values if scale in (None, "p") else 10**-strength
    if (zero := np.isinf(strength)).any():
        other = _from_other_columns(table, column)
        recovered = zero & np.isfinite(other)
        strength[recovered] = other[recovered]
        tally.count("p of 0, recovered from another column", int(recovered.sum()))
        floor_zeros(strength, tally)
    return p, strength


def _from_other_columns(table: Table, used: int) -> NDArray[np.float64]:
    if (logarithms := table.find(NEG_LOG10_KEYS)) not in (None, used):
        return np.abs(table.numbers(logarithms or 0))
    if (magma_z := table.find(["zstat"])) is not None:
        from scipy.special import log_ndtr

        one_sided: NDArray[np.float64] = -log_ndtr(-table.numbers(magma_z)) / np.log(10)
        return one_sided
    return np.full(len(table), np.nan)
