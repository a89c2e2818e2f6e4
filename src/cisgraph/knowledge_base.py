"""cisgraph for Python users, with the commands' words and defaults."""

from pathlib import Path
from typing import Self, Unpack

import pandas as pd

from cisgraph.analysis.circuits.clustering import Clustering
from cisgraph.analysis.circuits.options import LINKAGES
from cisgraph.analysis.connectivity.options import (
    MEMORY_GB,
    ConnectivityOptions,
    ConnectivitySettings,
    Resources,
)
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.answer_methods import AnswerMethods
from cisgraph.circuit import Findings
from cisgraph.list_methods import ListMethods
from cisgraph.loader.files.networks import Layout
from cisgraph.loader.files.scores import ScoreColumns
from cisgraph.loader.files.sources import PathLike, Paths
from cisgraph.server.managed import Status
from cisgraph.trait_methods import TraitMethods
from cisgraph.workflows import backups, contents, removal
from cisgraph.workflows.checking import check_home
from cisgraph.workflows.circuits import stored
from cisgraph.workflows.circuits.compare import describe_networks
from cisgraph.workflows.circuits.opening import NetworkSet
from cisgraph.workflows.connection import Connection
from cisgraph.workflows.connectivity.stored import saved_connectivity, stored_connectivity
from cisgraph.workflows.contents import Names
from cisgraph.workflows.loading.genes import load_genes
from cisgraph.workflows.loading.networks import load_networks
from cisgraph.workflows.loading.scores import load_scores
from cisgraph.workflows.store import Store


class KnowledgeBase(TraitMethods, ListMethods, AnswerMethods):
    """A graph and its home folder.

    Without a `uri`, the home's own Neo4j starts when it is first needed and runs until `stop`.
    An argument left out comes from CISGRAPH_HOME, CISGRAPH_URI, CISGRAPH_USER, CISGRAPH_PASSWORD
    or CISGRAPH_DATABASE.
    """

    def __init__(
        self,
        home: PathLike | None = None,
        *,
        uri: str | None = None,
        user: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> None:
        self._connection = Connection(home, uri, user, password, database)
        self._store = Store(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connection. The server keeps running."""
        self._connection.close()

    @property
    def home(self) -> Path:
        return self._store.home.path

    def start(self) -> Status:
        """Start the home's server, or check the one at the URI, and finish interrupted loads."""
        self._store.for_reading()
        return self._connection.start()

    def stop(self) -> bool:
        """Stop the home's server. Returns whether it was running."""
        return self._connection.stop()

    def status(self) -> Status:
        """The server's `state`, `uri`, `browser` and `pid`. This starts nothing."""
        return self._connection.status()

    def browser(self) -> str:
        """The address of Neo4j Browser on this graph, with a style and saved queries."""
        from cisgraph.workflows.browsing import browser_address

        return browser_address(self._store)

    def backup(self, path: PathLike, *, replace: bool = False) -> None:
        """Write the graph and the home's tables to one file."""
        backups.backup(self._store, path, replace)

    def restore(self, path: PathLike, *, replace: bool = False) -> None:
        """Check a backup, and make it this home's content. Only `replace` deletes a graph."""
        backups.restore(self._store, path, replace)

    def check(self) -> pd.DataFrame:
        """Each `check` of the schema, tables and store, with its `outcome`: ok, or a fault."""
        return check_home(self._store)

    def load_genes(self, path: PathLike, *, build: str, names: Paths = ()) -> pd.DataFrame:
        """Store gene coordinates, and tables of names that resolve old symbols and ids."""
        return load_genes(self._store, path, build, names)

    def load_network(
        self,
        paths: Paths,
        *,
        tissue: str | None = None,
        match: str | None = None,
        directed: bool | None = None,
        target_first: bool | None = None,
        weighted: bool = True,
        type: str | None = None,
        top_edges: int | None = None,
    ) -> pd.DataFrame:
        """Store edge lists from files, folders or archives, each as a tissue named by its stem.

        `tissue` names a single file otherwise. `match` picks files in folders and archives.
        `top_edges` keeps only so many of each tissue's strongest edges.
        """
        layout = Layout(directed, target_first, weighted)
        return load_networks(self._store, paths, layout, tissue, match, type, top_edges)

    def load_circuit(
        self,
        path: PathLike,
        *,
        tissue: Names | None = None,
        samples: PathLike | None = None,
        build: str | None = None,
        type: str | None = None,
        top_edges: int | None = None,
    ) -> pd.DataFrame:
        """Store a circuit's layers, and the networks of all its tissues or of some."""
        from cisgraph.workflows.circuits.loading import load_circuit

        return load_circuit(self._store, path, tissue, samples, build, type, top_edges)

    def load_links(
        self, path: PathLike, *, build: str, tissue: str | None = None, cell_type: str | None = None
    ) -> pd.DataFrame:
        """Store a tissue's ready-made enhancer-gene links, in place of its earlier ones."""
        from cisgraph.workflows.circuits.loading import load_links

        return load_links(self._store, path, tissue, build, cell_type)

    def load_clusters(self, path: PathLike) -> pd.DataFrame:
        """Store a table of tissue and cluster, in place of the earlier clusters."""
        return stored.load_clusters(self._store, path)

    def load_scores(
        self,
        paths: Paths,
        *,
        trait: str | None = None,
        gene_column: str | None = None,
        p_column: str | None = None,
        p_scale: str | None = None,
    ) -> pd.DataFrame:
        """Store gene p-values: one file as `trait`, or each file as a trait named by its stem."""
        return load_scores(self._store, paths, ScoreColumns(gene_column, p_column, p_scale), trait)

    def result(self, run: str) -> Connectivity:
        """The table and curves of a connectivity run, also one that has been replaced."""
        return saved_connectivity(self._store.home, run)

    def remove(
        self, *, tissue: Names = (), trait: Names = (), panel: Names = (), annotation: Names = ()
    ) -> pd.DataFrame:
        """Remove tissues, traits or annotations, and their results; or panels, whose files stay."""
        return removal.remove(self._store, tissue, trait, panel, annotation)

    def trace(self, tissue: str, tf: str, gene: str) -> pd.DataFrame:
        """The routes behind an edge of a circuit. Its weight is the sum of those that count."""
        return stored.trace(self._store.for_reading(), tissue, tf, gene)

    def cluster(
        self,
        clusters: int,
        tissue: Names | None = None,
        *,
        linkage: str = LINKAGES[0],
        ontology: Paths = (),
        terms: Paths = (),
    ) -> Clustering:
        """Cluster tissues, and store each cluster as a merged network with its members."""
        return stored.cluster(self._store, clusters, tissue, linkage, ontology, terms)

    def merge(self, name: str, tissue: Names | None = None) -> pd.DataFrame:
        """Store the union of tissues' networks, with each edge's strongest weight."""
        return stored.merge(self._store, name, tissue)

    def stats(self, tissue: Names | None = None) -> Findings:
        """Each network's architecture. The details have each node."""
        return describe_networks(self._networks(tissue))

    def validate_rnaseq(
        self, expression: PathLike, tissue: Names | None = None, *, seed: int = 0
    ) -> Findings:
        """Each gene's weighted in-degree against its expression, across tissues."""
        from cisgraph.workflows.circuits.validate import against_rnaseq

        return against_rnaseq(self._networks(tissue), expression, seed)

    def _networks(self, tissue: Names | None) -> NetworkSet:
        graph = self._store.for_reading()
        return stored.stored_networks(graph, contents.chosen_tissues(graph, tissue))

    def connectivity(
        self,
        trait: Names | None = None,
        tissue: Names | None = None,
        *,
        exclude: Paths = (),
        two_stage: bool = False,
        by_type: bool = False,
        threads: int | None = None,
        memory_gb: float = MEMORY_GB,
        **settings: Unpack[ConnectivitySettings],
    ) -> Connectivity:
        """Rank tissues for traits (by default all of both), and store the results.

        `two_stage` tests the clusters first, and `by_type` takes q within each type of network.
        `exclude` names files of genes to leave out. The settings are `null`, `permutations`,
        `keep_mhc`, `keep_tfs`, `keep_xy`, `top_fraction`, `neighbour_distance` and `seed`.
        """
        options, resources = ConnectivityOptions(**settings), Resources(threads, memory_gb)
        return stored_connectivity(
            self._store, trait, tissue, exclude, options, resources, two_stage, by_type
        )
