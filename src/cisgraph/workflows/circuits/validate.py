"""Circuits and links against independent data."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from cisgraph.analysis.checks import check_seed
from cisgraph.analysis.circuits import accuracy, validation
from cisgraph.analysis.circuits.options import Windows
from cisgraph.analysis.circuits.routes import Router
from cisgraph.circuit import Circuit, Findings
from cisgraph.errors import InputError, known_name
from cisgraph.loader.files import regions
from cisgraph.loader.files.builds import check_builds, known_build
from cisgraph.loader.files.groups import read_experiments
from cisgraph.loader.files.links import gene_starts, read_links
from cisgraph.loader.files.sources import PathLike, Paths, find_files, read_source
from cisgraph.names import GeneNames, match_loosely
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.circuits.opening import NetworkSet, open_circuit, under_names
from cisgraph.workflows.circuits.studies import read_all_eqtls, read_expression
from cisgraph.workflows.reading import read_file, read_gene_table, read_names


def _findings(rows: Iterable[tuple[object, ...]], nothing: str) -> Findings:
    details = pd.DataFrame(rows, columns=accuracy.COLUMNS)
    if details.empty:
        raise InputError(f"{nothing}; are both on the same build?")
    return Findings(accuracy.compare_methods(details), details)


def _with_places(circuit: Circuit, *tables: pd.DataFrame) -> Circuit:
    if not all("chromosome" in table for table in tables):
        raise InputError("this circuit's files do not say where its elements and isoforms lie")
    return circuit


def _paired(given: Iterable[str], known: Collection[str], what: str) -> dict[str, str]:
    """The known tissue for each name that data use."""
    given = sorted(set(given))
    pairs, tally = match_loosely(given, known), Tally()
    if not pairs:
        raise InputError(
            f"no tissue of the {what}, such as {given[0]!r}, is among those to check, "
            f"such as {min(known)!r}; give them the same names"
        )
    tally.names(f"Tissues of the {what} with nothing to check", set(given) - set(pairs))
    tally.log()
    return pairs


def validate_chip(
    circuit: PathLike, experiments: PathLike, *, build: str, seed: int = 0
) -> Findings:
    """TF-element edges against ChIP-seq. `experiments` is a table of `tf`, `tissue` and `file`.

    The table compares the circuit with each baseline, and the details have every case.
    """
    check_seed(seed)
    opened = open_circuit(circuit)
    _with_places(opened, *(elements.table for elements in opened.kinds.values()))
    check_builds("the peaks", known_build(build), "the elements", opened.build)
    listed = read_file(read_experiments, experiments, {})
    listed["tissue"] = listed["tissue"].map(
        _paired(listed["tissue"], opened.tissues, "experiments")
    )
    spelling = {tf.upper(): tf for tf in opened.tfs}
    tfs = listed["tf"].str.upper().map(spelling)
    tally = Tally()
    tally.names("TFs that the circuit has no motif of", set(listed["tf"][tfs.isna()]))
    tally.log()
    listed = listed.assign(tf=tfs).dropna()
    if listed.empty:
        raise InputError("no experiment has both a TF and a tissue of the circuit")
    read = Tally()
    cases = [
        validation.Experiment(
            str(tf), str(tissue), [regions.read_regions(read_source(it), read) for it in files]
        )
        for (tf, tissue), files in listed.groupby(["tf", "tissue"])["file"]
    ]
    Tally(sorted(set(read.lines))).log(f"Read {len(listed):,} files of peaks")
    return _findings(validation.against_chip(opened, cases, seed), "no peak lies at any element")


def validate_eqtl(
    eqtls: Paths,
    *,
    eqtl_build: str,
    circuit: PathLike | None = None,
    links: Paths = (),
    genes: PathLike | None = None,
    build: str | None = None,
    names: Paths = (),
    chain: PathLike | None = None,
    pair: Iterable[tuple[str, str]] = (),
    reach: int = Windows.enhancer_distance,
    seed: int = 0,
) -> Findings:
    """Enhancer-gene edges against eQTLs: those of a circuit, or ready-made links with `genes`.

    Tissues are paired by name, or as in `pair`: an eQTL tissue, then the tissue to check.
    """
    check_seed(seed)
    Windows(enhancer_distance=reach)
    if (circuit is None) != bool(links) or (links and not (genes and build)):
        raise InputError("give either --circuit, or --links with --genes and --build")
    build = build and known_build(build)
    if circuit is not None:
        gene_names = read_names(genes, names, {})
        opened, _ = under_names(open_circuit(circuit), gene_names)
        _with_places(opened, opened.isoforms, opened.enhancers.table)
        check_builds("the genes", build, "the circuit's elements", opened.build)
        build = opened.build
        gene_names = (
            gene_names if gene_names.genes else GeneNames(opened.isoforms["gene"], gene_names.links)
        )
        predict, tissues = _circuit_predictions(opened), list(opened.tissues)
    elif genes is not None:
        table = read_gene_table(genes, names, {})
        gene_names, predictions = table.names, {}
        with find_files(links, Tally()) as entries:
            for entry in entries:
                tally = Tally()
                read = read_links(entry.read(), gene_names, table.coordinates, None, tally)
                tally.log(f"Read {entry.name}: {len(read.links):,} links")
                predictions[entry.name] = validation.Predictions(
                    "links", read.enhancers, read.links, gene_starts(table.coordinates)
                )
        predict, tissues = predictions.__getitem__, list(predictions)

    found = read_all_eqtls(eqtls, gene_names, known_build(eqtl_build), str(build), chain)
    measured = found["tissue"].unique().tolist()
    pairs = [
        (known_name("eQTL tissue", a, measured), known_name("tissue", b, tissues)) for a, b in pair
    ]
    if not pairs:
        lone = len(measured) == len(tissues) == 1
        pairs = (
            [(measured[0], tissues[0])]
            if lone
            else list(_paired(measured, tissues, "eQTLs").items())
        )
    rng = np.random.default_rng(seed)
    rows = (
        row
        for truth, tissue in pairs
        for row in validation.against_eqtls(
            tissue if truth == tissue else f"{tissue} against {truth}",
            predict(tissue),
            found[found["tissue"] == truth],
            reach,
            rng,
        )
    )
    return _findings(rows, "no enhancer holds an eQTL of a gene in reach")


def _circuit_predictions(circuit: Circuit) -> Callable[[str], validation.Predictions]:
    router, links = Router(circuit), circuit.enhancers.links
    links = links.assign(gene=circuit.isoforms["gene"].to_numpy()[links["isoform"]])
    shared = validation.Predictions(
        "circuit",
        circuit.enhancers.table,
        links,
        circuit.isoforms,
        validation.Correlations(circuit, "enhancer"),
    )
    return lambda tissue: replace(
        shared, links=links.assign(weight=router.layers(circuit.tissues[tissue]).enhances)
    )


def against_rnaseq(opened: NetworkSet, expression: PathLike, seed: int) -> Findings:
    check_seed(seed)
    levels = read_expression(expression, opened.names())
    pairs = _paired(levels.columns, opened.networks, "expression")

    def in_degrees(tissue: str) -> pd.Series[float]:
        network = opened.networks[tissue]()
        return pd.Series(network.matrix.sum(axis=0), network.labels)[network.is_target]

    degrees = dict(zip(pairs, ordered_map(in_degrees, pairs.values(), readers()), strict=True))
    details, table = validation.against_expression(degrees, levels, seed)
    return Findings(table, details)
