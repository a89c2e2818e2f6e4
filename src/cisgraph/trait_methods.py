"""The part of `KnowledgeBase` that begins with a GWAS. Heavy modules are imported on first use."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from cisgraph.analysis.enrichment.options import (
    FLANK,
    PRIORS,
    EnrichOptions,
    EnrichSettings,
    LocusOptions,
    LocusSettings,
)
from cisgraph.analysis.enrichment.result import Comparison, Enrichment, Loci
from cisgraph.analysis.finemap.options import FinemapOptions, FinemapSettings
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.analysis.gene_scores.options import ScoreOptions, ScoreSettings
from cisgraph.analysis.gene_scores.result import GeneScores
from cisgraph.circuit import Findings
from cisgraph.loader.files.sources import PathLike, Paths
from cisgraph.workflows import contents
from cisgraph.workflows.contents import Names
from cisgraph.workflows.enrichment.options import AnnotationFiles, GeneTests
from cisgraph.workflows.finemap import checking
from cisgraph.workflows.gwas.options import Reading
from cisgraph.workflows.store import Store

if TYPE_CHECKING:
    from cisgraph.analysis.gwas.variants import Gwas, Panel


class TraitMethods:
    _store: Store

    def load_gwas(
        self, source: PathLike | Gwas, *, trait: str | None = None, **reading: Unpack[Reading]
    ) -> pd.DataFrame:
        """Store summary statistics as `trait`, which by default is the file's stem.

        `reading` is as in `cisgraph.gwas.harmonise`, whose result may stand in place of a file.
        """
        from cisgraph.workflows.gwas.loading import load_gwas

        return load_gwas(self._store, source, trait, reading)

    def load_panel(
        self,
        paths: Paths,
        *,
        name: str | None = None,
        build: str | None = None,
        samples: PathLike | None = None,
        population: Names = (),
        chain: PathLike | None = None,
    ) -> pd.DataFrame:
        """Register reference genotypes. The arguments are as in `cisgraph.gwas.panel`."""
        from cisgraph.workflows.gwas.loading import load_panel

        populations = contents.as_names(population)
        return load_panel(self._store, paths, name, build, samples, populations, chain)

    def gwas(self, trait: str) -> Gwas:
        """A trait's summary statistics, for the functions of `cisgraph.gwas`."""
        from cisgraph.workflows.gwas.stored import stored_gwas

        return stored_gwas(self._store, trait)

    def panel(self, name: str | None = None) -> Panel:
        """A stored panel, which needs no name if it is the only one."""
        from cisgraph.workflows.gwas.stored import stored_panel

        return stored_panel(self._store, name)

    def score_genes(
        self,
        trait: Names | None = None,
        *,
        panel: str | None = None,
        pathways: Paths = (),
        threads: int | None = None,
        **settings: Unpack[ScoreSettings],
    ) -> GeneScores:
        """Score the genes of traits from their GWAS, and store the scores.

        By default these are all traits with a GWAS, but for those with scores from a file.
        The settings are as in `cisgraph.gwas.score_genes`.
        """
        from cisgraph.workflows.gwas.stored import score_stored

        return score_stored(self._store, trait, panel, pathways, ScoreOptions(**settings), threads)

    def load_annotations(
        self,
        paths: Paths = (),
        *,
        build: str,
        tissue: str | None = None,
        **stated: Unpack[AnnotationFiles],
    ) -> pd.DataFrame:
        """Store what `cisgraph.enrichment.annotations` reads, perhaps as of a tissue."""
        from cisgraph.workflows.enrichment.loading import load_annotations

        return load_annotations(self._store, paths, build, tissue, stated)

    def load_blocks(self, path: PathLike, *, build: str) -> pd.DataFrame:
        """Store LD blocks, in place of the earlier ones."""
        from cisgraph.workflows.enrichment.loading import load_blocks

        return load_blocks(self._store, path, build)

    def enrich(
        self,
        trait: Names | None = None,
        *,
        annotation: Names | None = None,
        tissue: Names | None = None,
        flank: int = FLANK,
        panel: str | bool = True,
        threads: int | None = None,
        **settings: Unpack[EnrichSettings],
    ) -> Enrichment:
        """Fit traits to annotations and to tissues' elements (by default all), and store that.

        `panel` is a name, True for the stored one if there is any, or False. The settings are as
        in `cisgraph.enrichment.enrich`.
        """
        from cisgraph.workflows.enrichment.sources import chosen_sources
        from cisgraph.workflows.enrichment.stored import enrich_stored

        options = EnrichOptions(**settings)
        sources = chosen_sources(self._store.for_reading(), annotation, tissue, flank)
        return enrich_stored(self._store, trait, sources, panel, options, threads)

    def enrichment(self, trait: Names | None = None) -> Enrichment:
        """The current results of `enrich`."""
        from cisgraph.workflows.enrichment.stored import saved_enrichment

        return saved_enrichment(self._store, trait)

    def loci(
        self,
        trait: Names | None = None,
        *,
        prior: str = PRIORS[0],
        threads: int | None = None,
        **settings: Unpack[LocusSettings],
    ) -> Loci:
        """Find and store risk loci. The prior has the `sparse` or `ridge` weights, or is `flat`."""
        from cisgraph.workflows.enrichment.stored import loci_stored

        return loci_stored(self._store, trait, prior, LocusOptions(**settings), threads)

    def compare_traits(
        self, trait: Names | None = None, *, by: str | None = None, clusters: int | None = None
    ) -> Comparison:
        """Compare traits, and store their similarities and clusters in place of the last ones."""
        from cisgraph.workflows.enrichment.stored import compare_stored

        return compare_stored(self._store, trait, by, clusters)

    def gene_sets(self, trait: Names | None = None, **stated: Unpack[GeneTests]) -> pd.DataFrame:
        """Test the genes nearest to traits' leads, as `cisgraph.enrichment.gene_sets` does."""
        from cisgraph.workflows.enrichment.stored import examine_stored

        return examine_stored(self._store, trait, stated)

    def finemap(
        self,
        trait: Names | None = None,
        *,
        regions: PathLike | None = None,
        panel: str | None = None,
        ancestries: Mapping[str, str] | None = None,
        prior: str = PRIORS[0],
        threads: int | None = None,
        **settings: Unpack[FinemapSettings],
    ) -> Finemapping:
        """Fine-map traits, by default all with signed effects, and store their variants.

        `regions` is a BED file or `hits`; by default they are the trait's loci, or else its hits.
        `ancestries` maps further stored studies of the trait to their panels. The settings are as
        in `cisgraph.finemap`.
        """
        from cisgraph.workflows.finemap.stored import finemap_stored

        options = FinemapOptions(**settings)
        return finemap_stored(
            self._store, trait, panel, ancestries or {}, regions, prior, options, threads
        )

    def finemapping(self, trait: Names | None = None) -> Finemapping:
        """The current results of `finemap`."""
        from cisgraph.workflows.finemap.stored import saved_finemapping

        return saved_finemapping(self._store, trait)

    def check_finemap(self, trait: str, **evidence: Unpack[checking.Evidence]) -> Findings:
        """As `cisgraph.finemap.check`, on the trait's current result."""
        from cisgraph.workflows.enrichment.sources import stored_build

        build = stored_build(self._store.for_reading())
        return checking.check(self.finemapping(trait).table, build, evidence)
