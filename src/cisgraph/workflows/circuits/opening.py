"""Circuits and networks opened from files, under the symbols of a gene table."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypedDict

import numpy as np
import pandas as pd

from cisgraph.circuit import Circuit, Elements, strongest
from cisgraph.errors import InputError
from cisgraph.loader.files import circuit_folder
from cisgraph.loader.files.activities import group_samples
from cisgraph.loader.files.authors_circuit import is_authors_circuit, read_authors_circuit
from cisgraph.loader.files.groups import read_samples
from cisgraph.loader.files.networks import Layout, read_network
from cisgraph.loader.files.sources import Entry, PathLike, Paths, as_paths, find_files, stem
from cisgraph.names import GeneNames, Match
from cisgraph.network import Network
from cisgraph.tally import Tally
from cisgraph.workflows.reading import read_file, read_names

if TYPE_CHECKING:
    from cisgraph.analysis.circuits.routes import Router


@dataclass(frozen=True)
class NetworkSet:
    """Networks that are fetched when called for. Those of a circuit also have its `routers`."""

    names: Callable[[], GeneNames]
    networks: dict[str, Callable[[], Network]] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    routers: dict[str, Router] = field(default_factory=dict)


def open_circuit(
    path: PathLike, samples: PathLike | None = None, checksums: dict[str, str] | None = None
) -> Circuit:
    """A folder that `circuits infer` wrote, or one of the authors' intermediate files."""
    folder, tally = Path(path).expanduser(), Tally()
    checksums = {} if checksums is None else checksums
    if circuit_folder.is_circuit_folder(folder):
        circuit = circuit_folder.read_circuit(folder)
        checksums[str(folder)] = circuit_folder.checksum(folder)
    elif is_authors_circuit(folder):
        circuit = read_authors_circuit(folder, checksums, tally)
    else:
        raise InputError(
            f"{folder} is not a circuit: it is no folder with {circuit_folder.MANIFEST}, or with "
            "the authors' files such as tf---promoter.txt"
        )
    if samples is not None:
        used, tissues = group_samples(
            circuit.samples, read_file(read_samples, samples, checksums), tally
        )
        rows = [circuit.samples.index(sample) for sample in used]
        circuit = replace(
            circuit, tissues={name: [rows[it] for it in of] for name, of in tissues.items()}
        )
    tally.log(f"Read {folder.name}: {len(circuit.tissues):,} tissue(s)")
    return circuit


def under_names(circuit: Circuit, names: GeneNames) -> tuple[Circuit, list[Match]]:
    """The circuit with its genes and TFs under these symbols, and how each name was matched."""
    genes = set(circuit.isoforms["gene"])
    matches = {it: names.match(it, regulator_only=it not in genes) for it in {*genes, *circuit.tfs}}
    tally = Tally()
    names.report(matches.values(), tally)
    tally.log()
    symbols = {name: match.symbol for name, match in matches.items()}
    if any(name != symbol for name, symbol in symbols.items()):
        numbers, tfs = pd.factorize(np.array([symbols[tf] for tf in circuit.tfs]), sort=True)

        def rebound(elements: Elements) -> Elements:
            motifs = elements.motifs.assign(tf=numbers[elements.motifs["tf"]])
            return replace(elements, motifs=strongest(motifs, ["element", "tf"], "confidence"))

        circuit = replace(
            circuit,
            tfs=tfs.tolist(),
            isoforms=circuit.isoforms.assign(gene=circuit.isoforms["gene"].map(symbols)),
            promoters=rebound(circuit.promoters),
            enhancers=rebound(circuit.enhancers),
            expression=circuit.expression.rename(index=symbols).groupby(level=0).sum(),
        )
    return circuit, list(matches.values())


class NetworkFiles(TypedDict, total=False):
    """How files of networks are read, as keyword arguments."""

    genes: PathLike | None
    names: Paths
    match: str | None
    directed: bool | None
    target_first: bool | None
    weighted: bool


def network_files(
    paths: Paths,
    *,
    genes: PathLike | None = None,
    names: Paths = (),
    match: str | None = None,
    directed: bool | None = None,
    target_first: bool | None = None,
    weighted: bool = True,
) -> AbstractContextManager[NetworkSet]:
    layout = Layout(directed, target_first, weighted)
    return open_networks(paths, read_names(genes, names, {}), layout, match)


@contextmanager
def open_networks(
    paths: Paths, names: GeneNames, layout: Layout, match: str | None = None
) -> Iterator[NetworkSet]:
    """Edge lists, folders and archives of them, and circuits. Each path is a type of network."""
    opened, archive = NetworkSet(lambda: names), Lock()
    origins: dict[str, str] = {}

    def read(entry: Entry) -> Network:
        with archive:
            source = entry.read()
        tally = Tally()
        network = read_network(source, names, layout, tally).network
        tally.log(f"Read {entry.name}: {network.edge_count:,} edges")
        return network

    def add(name: str, origin: str, path: Path, fetch: Callable[[], Network]) -> None:
        if origins.setdefault(name, origin) != origin:
            raise InputError(
                f"{origins[name]} and {origin} would both be named {name!r}; rename one"
            )
        opened.networks[name], opened.types[name] = fetch, stem(path.resolve().name)

    with ExitStack() as stack:
        for path in as_paths(paths):
            if circuit_folder.is_circuit_folder(path) or is_authors_circuit(path):
                from cisgraph.analysis.circuits.routes import Router

                router = Router(under_names(open_circuit(path), names)[0])
                for tissue in router.circuit.tissues:
                    if not match or fnmatch(tissue, f"*{match}*"):
                        add(tissue, str(path), path, partial(router.tissue_network, tissue))
                        opened.routers[tissue] = router
                continue
            found = Tally()
            for entry in stack.enter_context(find_files(path, found, match=match)):
                add(entry.name, entry.origin, path, partial(read, entry))
            found.log()
        if not opened.networks:
            raise InputError("no network was given" + (f" like {match!r}" if match else ""))
        yield opened
