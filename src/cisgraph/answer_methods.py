"""The part of `KnowledgeBase` that gets answers out: queries, Cypher, exports and the report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cisgraph.loader.files.sources import PathLike
from cisgraph.network import Network
from cisgraph.workflows.contents import Names, as_names, cypher
from cisgraph.workflows.questions import graphs
from cisgraph.workflows.questions.asking import ask
from cisgraph.workflows.store import Store


class AnswerMethods:
    _store: Store

    def query(self, name: str, /, **arguments: Any) -> pd.DataFrame:
        """A named query. Its arguments are the options of `cisgraph query NAME`."""
        return pd.DataFrame(ask(self._store, name, arguments).columns)

    def show_cypher(self, name: str, /, **arguments: Any) -> str:
        """That query's statement with its values, ready to paste."""
        return ask(self._store, name, arguments, run=False).statement.pasteable()

    def cypher(
        self, statement: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> pd.DataFrame:
        """Run a statement. It may change the graph only with `write`."""
        table = pd.DataFrame(cypher(self._store, statement, parameters or {}, write), dtype=object)
        # A whole number beside a null must not turn into a float.
        whole = [name for name in table if pd.api.types.infer_dtype(table[name]) == "integer"]
        return table.astype({it: "Int64" for it in whole if table[it].hasnans}).infer_objects()

    def export(
        self,
        tissue: str,
        *,
        genes: Names | None = None,
        around: Names | None = None,
        depth: int = 1,
        min_weight: float | None = None,
    ) -> Network:
        """A tissue's network: whole, among `genes`, or within `depth` steps `around` genes."""
        return graphs.export(self._store, tissue, genes, around, depth, min_weight)

    def export_query(self, name: str, /, **arguments: Any) -> Network:
        """A named query's answer as a network."""
        return graphs.as_network(ask(self._store, name, arguments))

    def report(
        self, output: PathLike, trait: Names | None = None, *, loci: int = 50, notes: Names = ()
    ) -> Path:
        """Write one HTML file on traits, by default all, with `notes` of your own at the top.

        So many `loci` of each trait are drawn.
        """
        from cisgraph.workflows.reporting import write_report

        return write_report(self._store, Path(output).expanduser(), trait, loci, as_names(notes))
