"""Writing and removing a tissue, all or nothing.

A tissue does not fit one transaction. So `begin_load` marks the Tissue node as loading and
points it at tables saved in the home, and `finish` makes the edges equal to those. `finish`
can be cut off anywhere and called again. Nothing in cisgraph reads a tissue so marked.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from neo4j import SummaryCounters

from cisgraph.errors import GraphError
from cisgraph.graph import Graph, Transaction, change, column, row
from cisgraph.loader.graph.edges import Write, delete_edges, write_edges
from cisgraph.loader.graph.ownership import refuse_foreign_links
from cisgraph.loader.graph.runs import Run
from cisgraph.loader.graph.staging import Staged, Staging
from cisgraph.loader.graph.tissue_edges import edges_of, prepare_nodes
from cisgraph.queries.catalogue import Properties, tissue_nodes
from cisgraph.queries.networks import count_edges, types_in_use
from cisgraph.schema.model import (
    CIRCUIT_PART,
    LINKS_PART,
    LOADING,
    NETWORK_PART,
    OWNER,
    PARTS,
    READY,
    REMOVING,
)
from cisgraph.schema.relationships import (
    ACTIVE_IN,
    CONNECTED_IN,
    ENHANCES,
    MEASURED_IN,
    MEMBER_OF,
    NETWORK_RELATIONSHIPS,
    network_type,
)

LONGEST_SUFFIX = 100
MARK_READY = (
    f"MATCH (t:Tissue {{name: $name}}) SET t.state = '{READY}' REMOVE t.pending, t.rewriting"
)
_MERGES_ARE_STALE = """
    FOREACH (whole IN [(t)-[:MEMBER_OF*]->(m:Tissue) WHERE m.merged <> 'published' | m] |
        SET whole.stale = true)
"""


def begin_load(tx: Transaction, staged: Staged, run: Run) -> Properties:
    """A part that is rewritten but not staged is dropped."""
    run.record(tx)
    tissues = tissue_nodes(tx)
    before = tissues.get(staged.name, {})
    suffix = before.get("suffix") or _free_suffix(tx, staged.name, tissues)
    half_written = before.get("rewriting", [])
    if NETWORK_PART in half_written and NETWORK_PART not in staged.parts:
        raise GraphError(f"tissue {staged.name!r} is half loaded; load its network again first")
    parts = [part for part in PARTS if part in (*staged.parts, *half_written)]
    dropped = [
        f"{part}{end}" for part in parts if part != NETWORK_PART for end in ("", "_checksum")
    ]
    values = {
        "edges": before.get("edges", 0),
        **dict.fromkeys(dropped),
        **staged.values,
        "suffix": suffix,
        "state": LOADING,
        "pending": staged.token,
        "rewriting": [it for it in parts if not (it == NETWORK_PART and staged.network_in_place)],
        "run": run.id,
        "made_by": OWNER,
    }
    if NETWORK_PART in parts:
        values["relationship_type"] = network_type(suffix, directed=values["directed"])
        if values["checksum"] != before.get("checksum"):
            change(
                tx,
                f"""
                MATCH (t:Tissue {{name: $name}}) {_MERGES_ARE_STALE}
                FOREACH (result IN [(:Trait)-[r:CONNECTED_IN]->(t) | r] | SET result.stale = true)
                """,
                name=staged.name,
            )
    mark = "MERGE (t:Tissue {name: $name}) SET t += $values RETURN properties(t)"
    return dict(row(tx, mark, name=staged.name, values=values)[0])


def begin_removal(tx: Transaction, name: str) -> Properties:
    own = [kind.type for kind in (CONNECTED_IN, ACTIVE_IN, MEMBER_OF, MEASURED_IN)]
    refuse_foreign_links(tx, "Tissue", name, own)
    (tissue,) = row(
        tx,
        f"""
        MATCH (t:Tissue {{name: $name}})
        SET t.state = $state, t.rewriting = $parts REMOVE t.pending {_MERGES_ARE_STALE}
        FOREACH (tie IN [()-[r:CONNECTED_IN|MEMBER_OF|MEASURED_IN]-(t) | r] | DELETE tie)
        RETURN properties(t)
        """,
        name=name,
        state=REMOVING,
        parts=list(PARTS),
    )
    return dict(tissue)


def set_members(tx: Transaction, members: Mapping[str, list[str]]) -> None:
    """Replace the members of these tissues."""
    change(
        tx,
        """
        UNWIND $groups AS group
        MATCH (whole:Tissue {name: group[0]})
        FOREACH (tie IN [()-[r:MEMBER_OF]->(whole) | r] | DELETE tie)
        WITH whole, group MATCH (member:Tissue) WHERE member.name IN group[1]
        CREATE (member)-[:MEMBER_OF]->(whole)
        """,
        groups=list(map(list, members.items())),
    )


def describe(tx: Transaction, name: str, values: Properties) -> None:
    change(tx, "MATCH (t:Tissue {name: $name}) SET t += $values", name=name, values=values)


def finish(
    graph: Graph, staging: Staging, tissue: Properties, advance: Callable[[int], None]
) -> None:
    """Complete the load or the removal that a tissue is marked with."""
    write = _guarded(graph, tissue)
    if tissue["state"] == REMOVING:
        _delete_parts(graph, write, tissue)
        write("MATCH (t:Tissue {name: $name}) DELETE t", unread=False)
        return
    # The saved tables are read before the old edges go.
    new = list(edges_of(staging, tissue, graph.write(prepare_nodes, staging, [tissue])))
    _delete_parts(graph, write, tissue)
    for edges in new:
        if edges.relationship != tissue.get("relationship_type"):
            write_edges(write, edges)
            continue
        write_edges(write, edges, advance)
        if (written := graph.read(count_edges, edges.relationship)) != tissue["edges"]:
            raise GraphError(
                f"tissue {tissue['name']!r} has {written:,} edges in place of "
                f"{tissue['edges']:,}; the next command will load it afresh"
            )
    write(MARK_READY, unread=False)
    staging.discard(tissue["pending"])


def _guarded(graph: Graph, tissue: Properties) -> Write:
    """Writes that stop if a command from another home has taken the tissue over."""
    name = tissue["name"]

    def work(tx: Transaction, statement: str, parameters: dict[str, Any]) -> SummaryCounters:
        now = column(tx, "MATCH (t:Tissue {name: $name}) RETURN [t.state, t.pending]", name=name)
        if now != [[tissue["state"], tissue.get("pending")]]:
            raise GraphError(f"another command has taken over tissue {name!r}")
        return change(tx, statement, name=name, **parameters)

    def write(statement: str, unread: bool = True, **parameters: Any) -> SummaryCounters:
        return graph.write(work, statement, parameters, unread=unread)

    return write


def _delete_parts(graph: Graph, write: Write, tissue: Properties) -> None:
    suffix, parts, in_use = tissue["suffix"], tissue["rewriting"], graph.read(types_in_use)
    if NETWORK_PART in parts:
        for relationship in {kind.of(suffix) for kind in NETWORK_RELATIONSHIPS} & in_use:
            delete_edges(write, f"()-[edge:{relationship}]->(:Gene)")
    for part, target, test in [(CIRCUIT_PART, "Isoform", "IS NOT"), (LINKS_PART, "Gene", "IS")]:
        if part in parts and ENHANCES.of(suffix) in in_use:
            delete_edges(write, f"(:Enhancer)-[edge:{ENHANCES.of(suffix)}]->(:{target})")
        if part in parts and ACTIVE_IN.type in in_use:
            active = "(:Tissue {name: $name})<-[edge:ACTIVE_IN]-(:Element)"
            delete_edges(write, f"{active} WHERE edge.activity {test} NULL")


def _free_suffix(tx: Transaction, name: str, tissues: dict[str, Properties]) -> str:
    """A suffix that no tissue has, and whose types no other program's relationships have."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().upper()
    base = "_".join(re.findall("[A-Z0-9]+", plain))[:LONGEST_SUFFIX] or "TISSUE"
    taken = {tissue["suffix"] for tissue in tissues.values()}
    in_use = types_in_use(tx)
    candidates = (base if number == 1 else f"{base}_{number}" for number in count(1))
    return next(
        suffix
        for suffix in candidates
        if suffix not in taken
        and not any(kind.of(suffix) in in_use for kind in (*NETWORK_RELATIONSHIPS, ENHANCES))
    )
