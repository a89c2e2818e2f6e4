"""A whole file of summary statistics, harmonised."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain as concatenated

import numpy as np
import pandas as pd

from cisgraph.analysis.gwas.variants import Gwas, codes, in_order, sites
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import check_builds, check_places, known_build, settled_build
from cisgraph.loader.files.chains import Chain
from cisgraph.loader.files.delimited import Piece
from cisgraph.loader.files.gwas.containers import open_statistics
from cisgraph.loader.files.gwas.roles import EFFECTS, Roles, Stated, find_roles
from cisgraph.loader.files.gwas.rows import ON_SCAFFOLDS, read_rows
from cisgraph.loader.files.p_values import SCALE_NAMES, floor_zeros
from cisgraph.loader.files.sources import LargeSource
from cisgraph.loader.files.tables import Table
from cisgraph.loader.files.variants import Columns, joined
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers


def read_gwas(
    source: LargeSource, stated: Stated, build: str | None, chain: Chain | None, tally: Tally
) -> Gwas:
    opened = open_statistics(source, stated.is_header, stated.columns.get("study"), tally)
    first, build = opened.first, build and known_build(build)
    roles = find_roles(first, stated, build)
    check_builds(f"the columns of {source.origin}", roles.build, "its metadata", opened.build)
    own_build = roles.build or opened.build
    if "position" in roles.columns:  # before the long read
        build = settled_build(source.origin, build, own_build)
    _describe(first, roles, tally)
    _refuse_odds_ratios(first, roles)
    counts: Counter[str] = Counter()

    def parse(piece: Piece) -> tuple[Columns, Counter[str]] | None:
        return read_rows(table, roles, opened.origin_shift) if (table := piece()) else None

    def pieces() -> Iterator[Columns]:
        for parsed in ordered_map(parse, concatenated([lambda: first], opened.rest), readers()):
            if parsed:
                counts.update(parsed[1])
                yield parsed[0]

    variants = joined(source.origin, pieces())
    if variants.empty:
        raise _nothing_usable(first, roles, counts)
    for reason, number in counts.items():
        tally.count(reason, number)
    variants = in_order(_with_what_is_known(variants, roles, tally), tally)
    if variants.empty:
        raise InputError(f"{source.origin}: every variant has rows that disagree")

    unplaced = int((codes(variants, "chromosome") < 0).sum())
    tally.count("variants with an rsID but no place", unplaced)
    if unplaced == len(variants):
        build = None
    else:
        build = settled_build(source.origin, build, own_build)
        check_places(source.origin, build, sites(variants))
        if chain is not None:
            variants, build = in_order(chain.lift(variants, build, tally), tally), chain.target
    forward = stated.forward_strand or opened.forward_strand or roles.format.forward_strand
    return Gwas(variants, build, forward, roles.doubt)


def _describe(table: Table, roles: Roles, tally: Tally) -> None:
    columns = roles.columns
    tally.note(f"format: {roles.format.name}")
    if "p" in columns:
        tally.note(f"{SCALE_NAMES[roles.p_scale]} from {table.describe(columns['p'])}")
    else:
        tally.note("p from z" if "z" in columns else "p from the effect and its standard error")
    if roles.doubt:
        tally.note(f"effects not read, which gene scores do not need. {roles.doubt}")
    elif "effect_allele" in columns and columns.keys() & {*EFFECTS}:
        tally.note(f"effect allele from {table.describe(columns['effect_allele'])}")


def _refuse_odds_ratios(table: Table, roles: Roles) -> None:
    if (column := roles.columns.get("beta")) is not None:
        beta = table.numbers(column)
        beta = beta[~np.isnan(beta)]
        if len(beta) >= 10 and beta.min() >= 0 and 0.8 < np.median(beta) < 1.25:
            name = table.header[column] if table.header else column + 1
            raise InputError(
                f"{table.origin}: {table.describe(column)} is all positive and centred on 1, like "
                f"an odds ratio and unlike a beta; if it is one, use --column odds_ratio={name}"
            )


def _nothing_usable(table: Table, roles: Roles, counts: Counter[str]) -> InputError:
    reason, _ = counts.most_common(1)[0]
    if reason == ON_SCAFFOLDS and (column := roles.columns.get("chromosome")) is not None:
        return table.error(
            0,
            f"{table.describe(column)} holds {table.text(column)[0].as_py()[:40]!r}, no chromosome;"
            " name another with --column chromosome=COLUMN, or use --column chromosome=none to "
            "take it from the variants' ids",
        )
    return InputError(f"{table.origin} has no usable row, but {reason.removesuffix(', left out')}")


def _with_what_is_known(variants: pd.DataFrame, roles: Roles, tally: Tally) -> pd.DataFrame:
    """Without the columns that are empty throughout."""
    if np.isinf(variants["neg_log10_p"]).any():
        strength = variants["neg_log10_p"].to_numpy(copy=True)
        floor_zeros(strength, tally)
        variants["neg_log10_p"] = strength
    empty = [name for name, it in variants.items() if it.dtype.kind == "f" and it.isna().all()]
    if "direction" in variants and not variants["direction"].any():
        empty.append("direction")
    if "frequency" in variants and (roles.doubt or "effect_allele" not in roles.columns):
        empty.append("frequency")
    variants = variants.drop(columns=empty)
    if roles.n and "n" not in variants:
        variants["n"] = np.float32(roles.n)
    for column, kind in [("n", "total"), ("n_eff", "effective")]:
        if column in variants:
            least, most = variants[column].min(), variants[column].max()
            tally.note(f"{kind} N: {least:,.0f}" + f" to {most:,.0f}" * bool(most > least))
    return variants
