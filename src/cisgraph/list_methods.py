"""The part of `KnowledgeBase` that lists what is stored."""

import pandas as pd

from cisgraph.queries import listings
from cisgraph.workflows import saved
from cisgraph.workflows.contents import Names, listed
from cisgraph.workflows.store import Store


class ListMethods:
    _store: Store

    def _list(self, name: str, trait: Names | None = None) -> pd.DataFrame:
        return listings.BY_NAME[name].as_frame(listed(self._store, name, trait))

    def list_tissues(self) -> pd.DataFrame:
        return self._list("tissues")

    def list_clusters(self) -> pd.DataFrame:
        return self._list("clusters")

    def list_traits(self) -> pd.DataFrame:
        return self._list("traits")

    def list_panels(self) -> pd.DataFrame:
        return self._list("panels")

    def list_annotations(self) -> pd.DataFrame:
        return self._list("annotations")

    def list_runs(self) -> pd.DataFrame:
        return self._list("runs")

    def list_scores(self, trait: Names | None = None) -> pd.DataFrame:
        """Gene scores, the strongest first."""
        return self._list("scores", trait)

    def list_pathways(self, trait: Names | None = None) -> pd.DataFrame:
        return self._list("pathways", trait)

    def list_loci(self, trait: Names | None = None) -> pd.DataFrame:
        return self._list("loci", trait)

    def list_results(self, trait: Names | None = None) -> pd.DataFrame:
        """The current connectivity results, with their run and whether they are stale."""
        return self._list("results", trait)

    def list_tables(self, run: str | None = None) -> pd.DataFrame:
        """The tables that analyses have left in the home."""
        home = self._store.home
        runs = [run] if run else sorted(saved.runs_with(home))
        rows = [(it, name) for it in runs for name in saved.table_names(home, it)]
        return pd.DataFrame(rows, columns=["run", "table"])

    def table(self, run: str, name: str) -> pd.DataFrame:
        return saved.saved_table(self._store.home, run, name)
