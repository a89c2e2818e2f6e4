"""Small tables that group things: samples in tissues, tissues in clusters, and ontology terms."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.matrices import sample_name
from cisgraph.loader.files.sources import Source, check_name
from cisgraph.loader.files.tables import Table
from cisgraph.tally import Tally

SAMPLE_KEYS = ["sample", "sampleid", "samplename", "library", "libraryid"]
TISSUE_KEYS = ["tissue", "celltype", "cellline", "network", "circuitname", "biosample", "group"]
NAMING_ONTOLOGIES = ("CL:", "UBERON:", "DOID:")
# What a sample is, is part of, or stands for. `develops_from` would make every organ an embryo.
ANCESTRY = re.compile(r"(?:is_a:|relationship: (?:part_of|derives_from|is_model_for)) (\S+)")


def _columns(source: Source, tally: Tally, **keys: list[str]) -> tuple[Table, dict[str, int]]:
    """Find columns by their headings or, in a table with just these and no header, in order."""
    table = read_table(
        source, lambda found: sum(not {*found}.isdisjoint(it) for it in keys.values()) > 1, tally
    )
    if not table.header and table.width == len(keys):
        return table, {name: column for column, name in enumerate(keys)}
    columns = {name: it for name, wanted in keys.items() if (it := table.find(wanted)) is not None}
    if len(columns) < len(keys):
        raise InputError(f"{source.origin} needs columns headed {', '.join(keys)}")
    return table, columns


def _names(table: Table, columns: dict[str, int]) -> pd.DataFrame:
    for name, column in columns.items():
        table.refuse(~table.matches(column, ".+"), column, f"stands where a {name} should be")
    found = pd.DataFrame({name: table.text(column).to_pylist() for name, column in columns.items()})
    for name in np.unique(found.to_numpy()):
        check_name(name)
    return found.drop_duplicates(ignore_index=True)


def read_samples(source: Source, tally: Tally) -> pd.DataFrame:
    """`sample` and `tissue`."""
    table, columns = _columns(source, tally, sample=SAMPLE_KEYS, tissue=TISSUE_KEYS)
    if not table.header and table.matches(1, r"CNhs\d+").all():
        columns = {"sample": 1, "tissue": 0}
    found = _names(table, columns)
    return found.assign(sample=found["sample"].map(sample_name))


def read_annotation_groups(source: Source, tally: Tally) -> pd.DataFrame:
    """`annotation`, `group`, and `tissue` if that is a third column, or else ""."""
    keys = ["annotation", "name", "cellname", *TISSUE_KEYS[:-1]]
    table, columns = _columns(
        source, tally, annotation=keys, group=["group", "cluster", "category"]
    )
    tissue = table.find(["tissue"])
    found = pd.DataFrame({name: table.text(it).to_pylist() for name, it in columns.items()})
    found["tissue"] = (
        "" if tissue in (None, *columns.values()) else table.text(tissue or 0).to_pylist()
    )
    found = found[found["annotation"] != ""].drop_duplicates(ignore_index=True)
    for name in {*found.to_numpy().ravel()} - {""}:
        check_name(name)
    if (twice := found["annotation"].duplicated()).any():
        raise InputError(
            f"{source.origin}: {found['annotation'][twice].iloc[0]!r} is in two groups"
        )
    return found


def read_clusters(source: Source, tally: Tally) -> pd.DataFrame:
    """`tissue` and `cluster`."""
    found = _names(*_columns(source, tally, tissue=[*TISSUE_KEYS, "member"], cluster=["cluster"]))
    if (twice := found["tissue"].duplicated()).any():
        raise InputError(f"{source.origin}: {found['tissue'][twice].iloc[0]!r} is in two clusters")
    return found


def read_experiments(source: Source, tally: Tally) -> pd.DataFrame:
    """`tf`, `tissue` and `file`, whose path is taken from the table's own folder."""
    keys = {
        "tf": ["tf", "target", "factor"],
        "tissue": TISSUE_KEYS,
        "file": ["file", "path", "peaks"],
    }
    found = _names(*_columns(source, tally, **keys))
    folder = Path(source.origin).parent
    return found.assign(file=[str(folder / Path(file).expanduser()) for file in found["file"]])


def read_curve(source: Source, tally: Tally) -> pd.DataFrame:
    """`distance` and `weight`, as `circuits distance` writes them."""
    table, columns = _columns(source, tally, distance=["distance"], weight=["weight"])
    distances, weights = table.positions(columns["distance"]), table.numbers(columns["weight"])
    table.refuse(~((weights >= 0) & (weights <= 1)), columns["weight"], "is no weight from 0 to 1")
    table.refuse(pd.Index(distances).duplicated(), columns["distance"], "stands twice")
    return pd.DataFrame({"distance": distances, "weight": weights}).sort_values("distance")


def read_tissue_terms(sources: Iterable[Source], tally: Tally) -> pd.DataFrame:
    """`tissue` and `term`, from every column of ids like `CL:0000084`."""
    pairs: list[tuple[str, str]] = []
    for source in sources:
        table = read_table(source, lambda keys: not {*keys}.isdisjoint(TISSUE_KEYS), tally)
        tissue = table.find(TISSUE_KEYS) or 0
        before = len(pairs)
        for column in set(range(table.width)) - {tissue}:
            ids = table.matches(column, r"[a-z]+:\d[\w-]*")
            cells = (table.text(it).filter(ids).to_pylist() for it in (tissue, column))
            pairs += [(name, term.upper()) for name, term in zip(*cells, strict=True)]
        if len(pairs) == before:
            raise InputError(f"{source.origin} has no column of ontology ids such as CL:0000084")
    return pd.DataFrame(pairs, columns=["tissue", "term"])


class Ontology:
    """The terms of OBO files, by their ids in capitals."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.names: dict[str, str] = {}
        self._parents: dict[str, list[str]] = defaultdict(list)
        for source in sources:
            before, term, in_term = len(self._parents), "", False
            with source.text() as file:
                for line in map(str.strip, file):
                    if line.startswith("["):
                        in_term = line == "[Term]"
                    elif in_term and line.startswith("id:"):
                        term = line[3:].strip().upper()
                        self.names.setdefault(term, term)
                    elif in_term and line.startswith("name:"):
                        self.names[term] = line[5:].strip()
                    elif in_term and (parent := ANCESTRY.match(line)):
                        self._parents[term].append(parent[1].upper())
            if len(self._parents) == before:
                raise InputError(f"{source.origin} is not an ontology in OBO format")
        usual = {term for term in self.names if term.startswith(NAMING_ONTOLOGIES)}
        self._naming = usual or set(self.names)

    def naming_terms(self, terms: Collection[str]) -> set[str]:
        """These terms and their ancestors; of CL, UBERON and DOID, if the ontology has any."""
        found, waiting = set(terms), list(terms)
        while waiting:
            new = set(self._parents.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found & self._naming
