"""Ready-made loci, as PAINTOR and FINEMAP have them: files of z, LD and annotations."""

import re
from collections.abc import Sequence
from itertools import batched, chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.linalg import lapack

from cisgraph.analysis.finemap.options import MOST_VARIANTS
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import (
    SPACES,
    find_separator,
    read_table,
    split_line,
    split_lines,
)
from cisgraph.loader.files.gwas.formats import HEADINGS
from cisgraph.loader.files.sources import LargeSource, Source
from cisgraph.loader.files.tables import (
    MISSING,
    Table,
    is_missing,
    is_number,
    key,
    with_decimal_point,
)
from cisgraph.loader.files.variants import chromosome_codes, rs_numbers
from cisgraph.tally import Tally

Matrix = NDArray[np.float32]
KEYS = {
    role: HEADINGS[role].split() for role in ("chromosome", "position", "id", "z", "beta", "se")
}
ROUNDING, LOWEST_EIGENVALUE, FEWEST_FOR_SIGNS = 0.011, -0.1, 50
_SIDE_FILE = re.compile(r"(?i)\.(ld\d?|annotations?|annot)(\.(gz|txt))?$")


def read_scores(source: Source, columns: Sequence[str], tally: Tally) -> pd.DataFrame:
    """The columns that name variants, `given` with the file's own ids, and z under each heading."""
    known = {*chain(*KEYS.values()), *map(key, columns)} - {*"0123456789"}
    table = read_table(source, lambda keys: bool({*keys} & known), tally, columns=1)
    if len(table) > MOST_VARIANTS:
        raise InputError(f"{source.origin} has more than the limit of {MOST_VARIANTS:,} variants")
    found = {role: table.find(keys) for role, keys in KEYS.items()}
    if not table.header and table.width <= 2:
        found |= {"z": table.width - 1, "id": 0 if table.width == 2 else None}
    scores = {name: table.numbers(table.choose(name)) for name in columns}
    if not scores and found["z"] is not None:
        scores["z"] = table.numbers(found["z"])
    elif not scores and found["beta"] is not None and found["se"] is not None:
        errors = table.numbers(found["se"])
        table.refuse(errors <= 0, found["se"], "is no standard error")
        scores["z"] = table.numbers(found["beta"]) / errors
    elif not scores:
        listed = ", ".join(table.header[:20]) or f"1 to {table.width}"
        raise InputError(
            f"{source.origin}: cannot tell which column holds z; "
            f"name one of {listed} with --z-column"
        )
    for name, values in scores.items():
        if (np.abs(values) > 1e4).any() or np.isnan(values).all():
            raise InputError(f"{source.origin}: its {name} is empty or holds no z-scores")
    return pd.concat([_naming(table, found), pd.DataFrame(scores).add_prefix("z ")], axis=1)


def _naming(table: Table, found: dict[str, int | None]) -> pd.DataFrame:
    rows = pd.DataFrame({"given": np.arange(1, len(table) + 1).astype(str)}, dtype=str)
    rows = rows.assign(chromosome=pd.Series(dtype=str), position=pd.Series(dtype="Int64"))
    if found["chromosome"] is not None and found["position"] is not None:
        codes = chromosome_codes(table.text(found["chromosome"])).clip(-1)
        rows["chromosome"] = pd.Series(pd.Categorical.from_codes(codes, CHROMOSOMES)).astype(str)
        rows["position"] = pd.Series(
            table.positions(found["position"], optional=True), dtype="Int64"
        )
        rows["given"] = (rows["chromosome"] + ":" + rows["position"].astype(str)).fillna(
            rows["given"]
        )
    names = rows["given"]
    if found["id"] is not None:
        ids = table.text(found["id"])
        names = rows["given"] = pd.Series(ids, dtype=str).mask(is_missing(ids), rows["given"])
    for column in (column for column, own in enumerate(table.keys) if own in KEYS["id"]):
        rs = rs_numbers(table.text(column))
        names = names.mask(rs > 0, "rs" + pd.Series(rs).astype(str))
    # The matrix gives each z its allele, so the file's own do not count.
    return rows.assign(variant=names, effect_allele="", other_allele="")


def read_ld(source: LargeSource, ids: Sequence[str]) -> Matrix:
    """The correlations of these variants, with NaN in the row and column of an unusable one."""
    with source.text() as file:
        lines = (it.rstrip("\n") for it in iter(lambda: file.readline(40 * MOST_VARIANTS), ""))
        numbered = (
            (number, it)
            for number, it in enumerate(lines, 1)
            if it.strip(' \t,;"') and it[0] != "#"
        )
        head = list(islice(numbered, 6))
        if not head:
            raise InputError(f"{source.origin} has no rows")
        separator = find_separator([line for _, line in head[-3:]]) if len(ids) > 1 else SPACES
        row = split_line(head[len(head) // 2][1].strip(), separator)
        while _is_title(first := split_line(head[0][1].strip(), separator), row):
            del head[0]
        names = [cell for cell in first if cell and not _is_value(cell)]
        has_header, has_names = (
            len(names) > len(first) / 2 + 0.1 and len(head) > 1,
            not _is_value(row[0]),
        )
        rows: list[Matrix] = []
        labels: list[str] = []
        for batch in batched(chain(head[has_header:], numbered), 200, strict=False):
            if len(labels) > MOST_VARIANTS:
                raise InputError(
                    f"{source.origin} has more than the limit of {MOST_VARIANTS:,} rows"
                )
            values, own = _rows(source.origin, batch, separator, len(row), has_names)
            rows.append(values)
            labels += own
    ld = np.concatenate(rows)
    if ld.shape[0] != ld.shape[1]:
        raise InputError(f"{source.origin} has {len(ld):,} rows and {ld.shape[1]:,} columns")
    if has_header and has_names and {*names[-len(ld) :]} == {*labels} and len({*labels}) == len(ld):
        ld = ld[:, pd.Index(names[-len(ld) :]).get_indexer(pd.Index(labels))]
    labels = labels if has_names else names * has_header
    if len({*labels}) == len(ld) and {*ids} <= {*labels}:
        order = pd.Index(labels).get_indexer(pd.Index(ids))
        ld = ld[np.ix_(order, order)]
    elif not {*ids}.isdisjoint(labels):
        raise InputError(
            f"{source.origin} names variants, but lacks or repeats some of the z file's"
        )
    elif len(ld) != len(ids):
        raise InputError(
            f"{source.origin} has {len(ld):,} variants, but the z file has {len(ids):,}"
        )
    return _checked(source.origin, ld)


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.upper().lstrip("-") in MISSING


def _is_title(cells: list[str], row: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) < sum(map(bool, row)) - 1 and not all(map(_is_value, filled))


def _rows(
    origin: str, batch: Sequence[tuple[int, str]], separator: str, width: int, has_names: bool
) -> tuple[Matrix, list[str]]:
    numbers, lines = np.array([it for it, _ in batch]), [it.strip() for _, it in batch]
    cells = split_lines(origin, pa.array(lines), numbers, separator, quoted='"' in lines[0])
    table = Table(origin, cells, numbers, [], width)
    table.check_widths(exact=True)
    text = pc.utf8_trim_whitespace(cells.values)
    if has_names:
        text = text.filter(np.arange(len(text)) % width > 0)
    try:
        values = text.cast(pa.float32())
    except pa.ArrowInvalid:
        try:
            values = pc.if_else(is_missing(text), "nan", with_decimal_point(text)).cast(
                pa.float32()
            )
        except pa.ArrowInvalid as error:
            raise table.error(0, f"this or a following line has no number: {error}") from None
    labels = table.text(0).to_pylist() if has_names else [""] * len(lines)
    return values.to_numpy().reshape(len(lines), -1), labels


def _checked(origin: str, ld: Matrix) -> Matrix:
    ld, off_diagonal = ld.copy(), ~np.eye(len(ld), dtype=bool)
    unusable = np.isnan(ld.diagonal()) | (ld.diagonal() == 0)
    if len(ld) > 1:
        unusable |= (np.isnan(ld) | ~off_diagonal).all(axis=1)
    ld[unusable], ld[:, unusable] = 0, 0
    ld[unusable, unusable] = 1
    for bad, problem in [
        (~(np.abs(ld) <= 1 + ROUNDING), "is no correlation"),
        (~off_diagonal & (ld < 1 - ROUNDING), "is on the diagonal, and should be 1"),
        (np.abs(ld - ld.T) > ROUNDING, "differs from its mirror image"),
    ]:
        if bad.any():
            row, column = np.unravel_index(bad.argmax(), bad.shape)
            raise InputError(
                f"{origin}: {ld[row, column]:g} in row {row + 1}, column {column + 1} {problem}"
            )
    ld = ((ld + ld.T) / 2).clip(-1, 1)
    np.fill_diagonal(ld, 1)
    shifted = ld - np.float32(LOWEST_EIGENVALUE) * np.eye(len(ld), dtype=np.float32)
    if lapack.spotrf(shifted, overwrite_a=1)[1]:
        raise InputError(
            f"{origin} has an eigenvalue below {LOWEST_EIGENVALUE}, so it is no correlation "
            "matrix; compute it from one set of samples, with signs and three or more decimals"
        )
    ld[unusable, unusable] = np.nan
    return ld


def check_signs(origin: str, z: NDArray[np.float64], ld: Matrix, tally: Tally) -> None:
    """Refuse r² or |r|. Signed LD may lack negative values, but its proxies agree in sign."""
    if len(ld) < FEWEST_FOR_SIGNS or ld.min() < 0:
        return
    strong = np.flatnonzero(np.abs(z) > 2.5)
    close = np.triu(ld[np.ix_(strong, strong)] > 0.5, 1)
    if np.count_nonzero(close & (np.outer(z[strong], z[strong]) < 0)) > max(2, 0.05 * close.sum()):
        raise InputError(f"{origin} has no negative value, so it seems to hold r², not r")
    tally.note(f"{origin} has no negative value; check that it holds r, not r²")


def read_matrix(source: Source, count: int, tally: Tally) -> pd.DataFrame:
    """Annotations: a header, and a row for each variant in the order of the z file."""

    def is_header(keys: list[str]) -> bool:
        return sum(map(bool, keys)) > 1 and not any(it.isdecimal() for it in keys)

    table = read_table(source, is_header, tally, columns=1)
    if len(table) != count:
        raise InputError(f"{source.origin} has {len(table):,} rows, but the z file has {count:,}")
    headings = table.header or [f"annotation {number + 1}" for number in range(table.width)]
    naming = {"", *KEYS["chromosome"], *KEYS["position"], *KEYS["id"]}
    wanted = [
        it for it, name in enumerate(headings) if key(name) not in naming and not table.is_text(it)
    ]
    columns = {headings[column]: table.numbers(column) for column in wanted}
    if not 0 < len(wanted) == len(columns):
        raise InputError(f"{source.origin} needs a column, with its own name, for each annotation")
    for column in wanted:
        table.refuse(~np.isfinite(columns[headings[column]]), column, "is no number")
    return pd.DataFrame(columns)


def find_loci(folder: Path) -> list[tuple[Path, Path, Path | None]]:
    """In PAINTOR's layout: each file of z, with the `.ld` and any `.annotations` beside it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder")
    sides: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.iterdir()):
        if side := _SIDE_FILE.search(path.name):
            kind = side[1][:2].lower()
            if sides.setdefault(path.name[: side.start()], {}).setdefault(kind, path) != path:
                raise InputError(f"{path} has a twin; give several ancestries with --z and --ld")
    found = []
    for name, own in sides.items():
        scores = [
            it
            for end in ("", ".z", ".gz", ".z.gz", ".txt")
            if (it := folder / (name + end)).is_file()
        ]
        if not scores or "ld" not in own:
            raise InputError(f"{folder / name} needs both a file of z and an .ld file")
        found.append((scores[0], own["ld"], own.get("an")))
    if not found:
        raise InputError(f"{folder} holds no locus, such as `Locus1` with `Locus1.ld`")
    return found
