"""A study's inputs: each is first read without a server, and later loaded."""

from functools import cached_property
from typing import Any

from cisgraph.knowledge_base import KnowledgeBase
from cisgraph.loader.files.builds import check_builds
from cisgraph.loader.files.genes import GeneTable
from cisgraph.loader.files.links import read_links
from cisgraph.loader.files.networks import Layout
from cisgraph.loader.files.scores import ScoreColumns
from cisgraph.loader.files.sources import find_files, read_source
from cisgraph.study.plan import Input, Study
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers
from cisgraph.workflows.circuits.opening import open_circuit, open_networks
from cisgraph.workflows.contents import as_names
from cisgraph.workflows.enrichment.annotations import annotations_from_files
from cisgraph.workflows.enrichment.loading import blocks_from_file
from cisgraph.workflows.gwas.reading import gwas_from_file, panel_from_files
from cisgraph.workflows.gwas.scoring import read_pathways
from cisgraph.workflows.reading import read_all_scores, read_gene_table


class Checker:
    def __init__(self, study: Study) -> None:
        self._study = study

    @cached_property
    def _genes(self) -> GeneTable:
        (genes,) = self._study.of("genes")
        return read_gene_table(genes.paths[0], genes.options.get("names", ()), {})

    def check(self, it: Input) -> None:
        """Read it whole, as its load would, and keep nothing."""
        path, get, found = it.paths[0], it.options.get, None
        build, genes = get("build", self._study.build), self._genes
        match it.kind:
            case "genes":
                genes.check_build(str(path), build)
            case "circuit":
                found = open_circuit(path, get("samples")).build
            case "networks":
                layout = Layout(get("directed"), get("target_first"), get("weighted", True))
                with open_networks(it.paths, genes.names, layout, get("match")) as opened:
                    fetches = opened.networks.values()
                    sum(ordered_map(lambda fetch: fetch().edge_count, fetches, readers()))
            case "links":
                read_links(
                    read_source(path), genes.names, genes.coordinates, get("cell_type"), Tally()
                )
            case "scores":
                with find_files(path, Tally(), name=it.name) as entries:
                    read_all_scores(entries, genes.names, ScoreColumns(**it.options), {})
            case "gwas":
                found = gwas_from_file(path, it.options | {"build": build}).build  # type: ignore[arg-type]
            case "panel":
                populations = as_names(get("population", ()))
                found = panel_from_files(
                    it.paths, build, get("samples"), populations, get("chain")
                ).build
            case "annotations":
                found = annotations_from_files(it.paths, build, it.options, {}).build  # type: ignore[arg-type]
            case "blocks":
                blocks_from_file(path, build, {})
            case "pathways":
                read_pathways(it.paths, genes.names, {})
        advice = "; give it a `chain` to lift it"
        check_builds(f"the places of {path}", found, "the study's", self._study.build, advice)


def load(kb: KnowledgeBase, it: Input, build: str) -> list[str]:
    """Returns the names of the stamps of what it stored."""
    path = it.paths[0]
    placed: dict[str, Any] = {"build": build} | it.options
    match it.kind:
        case "genes":
            kb.load_genes(path, **placed)
        case "circuit":
            return [f"tissue:{name}" for name in kb.load_circuit(path, **placed)["tissue"]]
        case "networks":
            return [f"tissue:{name}" for name in kb.load_network(it.paths, **it.options)["tissue"]]
        case "links":
            return [f"links:{kb.load_links(path, tissue=it.name, **placed)['tissue'].item()}"]
        case "scores":
            kb.load_scores(path, trait=it.name, **it.options)
        case "gwas":
            kb.load_gwas(path, trait=it.name, **placed)
        case "panel":
            return [f"panel:{kb.load_panel(it.paths, **placed)['panel'].item()}"]
        case "annotations":
            loaded = kb.load_annotations(it.paths, **placed)
            return [f"annotation:{name}" for name in loaded["annotation"]]
        case "blocks":
            kb.load_blocks(path, **placed)
        case "pathways":
            return []
    return [f"{it.kind}:{it.name}"]
