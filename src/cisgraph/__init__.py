"""cisgraph: from GWAS results to the tissues behind a trait, on Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cisgraph.version import __version__ as __version__

if TYPE_CHECKING:
    from cisgraph import circuits, enrichment, finemap, gwas
    from cisgraph.analysis.circuits.clustering import Clustering
    from cisgraph.analysis.connectivity.result import Connectivity
    from cisgraph.analysis.enrichment.result import Comparison, Enrichment, Loci
    from cisgraph.analysis.finemap.result import Finemapping
    from cisgraph.analysis.gene_scores.result import GeneScores
    from cisgraph.analysis.gwas.variants import Gwas, Panel
    from cisgraph.circuit import Findings
    from cisgraph.errors import CisgraphError, GraphError, InputError, ServerError, UnknownName
    from cisgraph.knowledge_base import KnowledgeBase
    from cisgraph.network import Network
    from cisgraph.report.associations import plot_associations
    from cisgraph.report.atlas import plot_atlas
    from cisgraph.report.circuits import (
        plot_dendrogram,
        plot_distance,
        plot_stats,
        plot_validation,
        plot_windows,
    )
    from cisgraph.report.connectivity import plot_curves, plot_ranking, plot_types
    from cisgraph.report.enrichment import (
        plot_comparison,
        plot_heat_map,
        plot_partial_correlations,
        plot_path,
        plot_weights,
    )
    from cisgraph.report.graph_files import write_graphml, write_npz
    from cisgraph.report.locus import plot_check, plot_locus
    from cisgraph.study.running import run
    from cisgraph.workers import cluster
    from cisgraph.workflows.connectivity.files import connectivity
    from cisgraph.workflows.enrichment.annotations import Annotations
    from cisgraph.workflows.fetching import fetch

__all__ = [
    "Annotations",
    "CisgraphError",
    "Clustering",
    "Comparison",
    "Connectivity",
    "Enrichment",
    "Findings",
    "Finemapping",
    "GeneScores",
    "GraphError",
    "Gwas",
    "InputError",
    "KnowledgeBase",
    "Loci",
    "Network",
    "Panel",
    "ServerError",
    "UnknownName",
    "circuits",
    "cluster",
    "connectivity",
    "enrichment",
    "fetch",
    "finemap",
    "gwas",
    "plot_associations",
    "plot_atlas",
    "plot_check",
    "plot_comparison",
    "plot_curves",
    "plot_dendrogram",
    "plot_distance",
    "plot_heat_map",
    "plot_locus",
    "plot_partial_correlations",
    "plot_path",
    "plot_ranking",
    "plot_stats",
    "plot_types",
    "plot_validation",
    "plot_weights",
    "plot_windows",
    "run",
    "write_graphml",
    "write_npz",
]

# Imported on first use, so that light commands do not wait for pandas, numba or matplotlib.
_MODULES = {
    "analysis.connectivity.result": ["Connectivity"],
    "errors": ["CisgraphError", "GraphError", "InputError", "ServerError", "UnknownName"],
    "knowledge_base": ["KnowledgeBase"],
    "network": ["Network"],
    "workers": ["cluster"],
    "study.running": ["run"],
    "workflows.fetching": ["fetch"],
    "report.atlas": ["plot_atlas"],
    "report.graph_files": ["write_graphml", "write_npz"],
    "report.connectivity": ["plot_curves", "plot_ranking", "plot_types"],
    "report.circuits": [
        "plot_dendrogram",
        "plot_distance",
        "plot_stats",
        "plot_validation",
        "plot_windows",
    ],
    "analysis.gene_scores.result": ["GeneScores"],
    "analysis.gwas.variants": ["Gwas", "Panel"],
    "report.associations": ["plot_associations"],
    "analysis.enrichment.result": ["Comparison", "Enrichment", "Loci"],
    "workflows.enrichment.annotations": ["Annotations"],
    "report.enrichment": [
        "plot_comparison",
        "plot_heat_map",
        "plot_partial_correlations",
        "plot_path",
        "plot_weights",
    ],
    "analysis.finemap.result": ["Finemapping"],
    "report.locus": ["plot_check", "plot_locus"],
    "circuit": ["Findings"],
    "analysis.circuits.clustering": ["Clustering"],
    "workflows.connectivity.files": ["connectivity"],
}


def __getattr__(name: str) -> Any:
    if name in ("circuits", "enrichment", "finemap", "gwas"):
        return import_module(f"cisgraph.{name}")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"cisgraph.{module}"), name)
    raise AttributeError(f"module 'cisgraph' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
