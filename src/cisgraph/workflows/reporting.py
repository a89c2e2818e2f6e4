"""The report: what the graph knows of some traits, gathered section by section."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.fdr import SIGNIFICANT_Q, benjamini_hochberg
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.errors import InputError
from cisgraph.graph import column
from cisgraph.progress import bar
from cisgraph.queries import catalogue, listings
from cisgraph.queries.catalogue import Properties
from cisgraph.report.atlas import plot_atlas
from cisgraph.report.connectivity import plot_curves, plot_ranking
from cisgraph.report.drawing import draw_locus
from cisgraph.report.enrichment import plot_weights
from cisgraph.report.locus import plot_locus
from cisgraph.report.methods import add_methods
from cisgraph.report.page import Section, render
from cisgraph.version import __version__
from cisgraph.workflows.connectivity.stored import saved_connectivity
from cisgraph.workflows.contents import Names, chosen_traits
from cisgraph.workflows.enrichment.stored import saved_enrichment
from cisgraph.workflows.finemap.stored import saved_finemapping
from cisgraph.workflows.questions.asking import ask
from cisgraph.workflows.store import Store

MOST_TRAITS, MOST_TRAITS_COMPARED, BEST_ROWS = 100, 5, 100
_RUNS = ("run", "gwas_run", "enrichment_run", "loci_run", "finemap_run")


def _answer(store: Store, name: str, **arguments: Any) -> pd.DataFrame:
    return pd.DataFrame(ask(store, name, arguments, quiet=True).columns)


class TraitReport:
    """Each step fills a section, and may add a line to the findings at the top."""

    def __init__(self, store: Store, trait: Properties, loci: int) -> None:
        self._store, self._trait, self._name, self._loci = store, trait, trait["name"], loci
        self._graph, self._findings = store.for_reading(), list[str]()
        self._results = self._graph.read(listings.RESULTS.frame, [self._name])
        self._current = self._results[~self._results["stale"].astype(bool)]

    def _ask(self, name: str, **arguments: Any) -> pd.DataFrame:
        return _answer(self._store, name, trait=self._name, **arguments)

    def write(self, section: Section) -> None:
        trait = self._trait
        if "gwas" in trait:
            section.text(
                f"A GWAS of {trait['variants']:,} variants"
                + (f" on {trait['build']}" if "build" in trait else "")
                + (
                    f", with an inflation of {trait['inflation']:.2f}."
                    if "inflation" in trait
                    else "."
                )
            )
        section.findings(self._findings)
        steps: list[tuple[str, bool, Callable[[Section], None]]] = [
            ("Tissues", len(self._results) > 0, self._tissues),
            ("Transcription factors", len(self._current) > 0, self._tfs),
            ("Genes", "checksum" in trait, self._genes),
            ("Enrichment", "enrichment_run" in trait, self._enrichment),
            ("Loci", "loci_run" in trait or "finemap_run" in trait, self._all_loci),
        ]
        for title, has_result, step in steps:
            if has_result:
                part = section.part(title)
                try:
                    step(part)
                except InputError as error:
                    part.text(f"Not shown, since {error}.")
        if not self._findings:
            self._findings.append("No tissue has been ranked and no locus fine-mapped yet.")

    def _tissues(self, section: Section) -> None:
        if (current := self._current).empty:
            raise InputError("its inputs have changed; run `cisgraph connectivity` again")
        best, count = current.iloc[0], int((current["q"] < SIGNIFICANT_Q).sum())
        self._findings.append(
            f"Connectivity is significant in {count:,} of {len(current):,} tissues. The first is "
            f"{best['tissue']} (z = {best['z']:.1f}, q = {best['q']:.2g})."
        )
        stored = self._graph.read(catalogue.tissue_nodes)
        for note in catalogue.cut_notes(stored[it] for it in current["tissue"]):
            section.text(f"{note}.")
        section.plot("Tissues by z", plot_ranking(Connectivity(current, pd.DataFrame())))
        with suppress(InputError):  # the run may have been made from another home
            curves = saved_connectivity(self._store.home, best["run"]).curves
            section.plot("The best tissues' curves", plot_curves(Connectivity(current, curves)))
        tissues = self._ask("tissues")
        unused = ["stale"] * (not tissues["stale"].any())
        unused += ["annotations"] * (not tissues["annotations"].any())
        section.table("Connectivity, beside the best annotation.", tissues.drop(columns=unused))

    def _tfs(self, section: Section) -> None:
        tfs, tissue = self._ask("tfs"), self._current["tissue"].iloc[0]
        if len(found := tfs["tf"][tfs["q"] < SIGNIFICANT_Q]):
            more = f" and {len(found) - 5:,} more" * (len(found) > 5)
            self._findings.append(
                f"In {tissue}, the targets of {', '.join(found[:5])}{more} score higher than "
                f"matched genes (q < {SIGNIFICANT_Q})."
            )
        section.table(f"Their targets in {tissue}, against matched genes.", tfs, BEST_ROWS)

    def _genes(self, section: Section) -> None:
        if self._trait.get("stale"):
            raise InputError("its scores are stale; run `cisgraph score-genes` again")
        scores = self._graph.read(listings.SCORES.frame, [self._name]).drop(columns="trait")
        section.table("Gene scores.", scores, BEST_ROWS)
        pathways = self._graph.read(listings.PATHWAYS.frame, [self._name]).drop(columns="trait")
        section.table("Pathways.", pathways, BEST_ROWS)
        if len(self._current) and (best := self._current.iloc[0])["q"] < SIGNIFICANT_Q:
            caption = f"The genes that drive {best['tissue']}, and candidates tied to them."
            section.table(caption, self._ask("drivers"), 3 * BEST_ROWS)

    def _enrichment(self, section: Section) -> None:
        result = saved_enrichment(self._store, self._name)
        if (weights := result.table.dropna(subset="z")).empty:
            raise InputError("the study has too little signal to weigh annotations")
        if len(own := weights[weights["group"] != "baseline"]):
            best = own.iloc[0]
            self._findings.append(
                f"The most enriched annotation is {best['annotation']} "
                f"(z = {best['z']:.1f}, q = {best['q']:.2g})."
            )
        section.plot("Weights of annotations", plot_weights(result, self._name))
        section.table("The ridge model.", weights.drop(columns=["trait", "scale"]))

    def _all_loci(self, section: Section) -> None:
        if "finemap_run" not in self._trait:
            if self._trait.get("loci_stale"):
                raise InputError("its inputs have changed; run `cisgraph loci` again")
            loci = self._graph.read(listings.LOCI.frame, [self._name]).drop(
                columns=["trait", "stale"]
            )
            section.table("Risk loci. They have not been fine-mapped.", loci)
            return
        mapped, genes = saved_finemapping(self._store, self._name), self._ask("genes")
        reached = pd.DataFrame(columns=["locus", "variant", "element", "tissue"])
        with suppress(InputError):  # no tissue has elements
            reached = self._ask("variants")
        leads = mapped.table.sort_values("pip", ascending=False, kind="stable")
        loci = (
            leads.groupby("locus", sort=False)
            .agg(
                lead=("variant", "first"), pip=("pip", "first"), neg_log10_p=("neg_log10_p", "max")
            )
            .join(mapped.loci.set_index("locus")[["variants", "sets"]])
            .join(genes[genes["pip"] > 0].groupby("locus")["gene"].first().rename("linked_gene"))
            .join(genes.groupby("locus")["nearest"].first().rename("nearest_gene"))
            .sort_values("neg_log10_p", ascending=False)
            .reset_index()
        )
        self._findings.append(
            f"Fine-mapped loci: {len(loci):,}. Credible sets: {len(mapped.sets):,}. "
            f"Credible variants in an active element: {reached['variant'].nunique():,}."
        )
        if len(linked := reached.dropna(subset="gene") if len(reached) else reached):
            top = linked.iloc[linked["tissue"].map(self._tissue_ranks()).fillna(1e9).argmin()]
            self._findings.append(
                f"{top['variant']} (PIP {top['pip']:.2f}) lies in the {top['kind']} "
                f"{top['element']}, which is linked to {top['gene']} in {top['tissue']}."
            )
        section.table("A locus's lead is its variant with the highest PIP.", loci)
        if len(loci) > self._loci:
            section.text(f"The strongest {self._loci:,} of {len(loci):,} loci are drawn.")
        with bar(f"Drawing the loci of {self._name}", min(len(loci), self._loci)) as advance:
            for number, it in enumerate(loci.head(self._loci).to_dict("records")):
                gene = it["nearest_gene"] if pd.notna(it["nearest_gene"]) else None
                title = f"{it['locus']}: {it['lead']}" + (f", near {gene}" if gene else "")
                own = (table[table["locus"] == it["locus"]] for table in (leads, genes, reached))
                self._locus(section.part(title, folded=number > 0), mapped, gene, *own)
                advance(1)

    def _tissue_ranks(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._current["tissue"])}

    def _locus(
        self, section: Section, mapped: Finemapping, gene: str | None, *tables: pd.DataFrame
    ) -> None:
        variants, genes, reached = tables
        locus = variants["locus"].iloc[0]
        nearest: dict[str, Any] = {"gene": gene, "regulators": []}
        if gene and reached.empty and len(self._current):
            with suppress(InputError):  # its network is undirected
                tissue = self._current["tissue"].iloc[0]
                tfs = _answer(self._store, "regulators", gene=gene, tissue=tissue, limit=10)
                nearest |= {
                    "tissue": tissue,
                    "regulators": tfs[["tf", "weight"]].to_numpy().tolist(),
                }
        credible = variants[variants["credible_set"] > 0]
        likeliest = credible if len(credible) else variants.head(3)
        section.drawing(draw_locus(likeliest, reached, [*self._tissue_ranks()], nearest))
        section.plot(f"p and PIP along {locus}", plot_locus(mapped, locus, self._name))
        (checks,) = mapped.loci[mapped.loci["locus"] == locus].to_dict("records")
        if checks["noise"]:
            section.text("Here z and LD disagree, so the evidence is discounted.")
        if checks["missing"]:
            section.text(f"Strong variants that could not be used: {checks['missing']}.")
        columns = ["variant", "position", "credible_set", "pip", "pip_flat", "z", "annotations"]
        section.table(
            "Credible variants; pip flat is without annotations.", credible[columns], BEST_ROWS
        )
        section.table("Genes, by the PIP that reaches them.", genes.drop(columns="locus"), 20)
        rows = reached.drop(columns="locus")
        section.table("From variant to element, gene, TF and tissue.", rows, BEST_ROWS)


def write_report(
    store: Store, output: Path, names: Names | None, loci: int, notes: list[str]
) -> Path:
    graph = store.for_reading()
    traits = chosen_traits(graph, names)
    if not 0 < len(traits) <= MOST_TRAITS:
        raise InputError(f"a report is on 1 to {MOST_TRAITS} traits, not {len(traits):,}")
    if not output.parent.is_dir():
        raise InputError(f"the folder {output.parent} does not exist")
    page = Section(" and ".join(traits) if len(traits) < 4 else f"{len(traits):,} traits")
    page.text(
        f"From GWAS to tissues, variants and genes, by cisgraph {__version__} on {date.today()}."
    )
    for note in notes:
        page.text(note)
    for name, trait in traits.items():
        TraitReport(store, trait, loci).write(page.part(name if len(traits) > 1 else "Results"))
    results = graph.read(listings.RESULTS.frame, list(traits))
    if len(traits) > 1:
        _compare(store, page.part("The traits together"), list(traits), results)
    statement = "MATCH (n:Tissue|Panel|Annotation|GeneTable|BlockTable) RETURN DISTINCT n.run"
    used = {*graph.read(column, statement), *results["run"]}
    used |= {trait.get(key) for trait in traits.values() for key in _RUNS}
    runs = graph.read(listings.RUNS.frame)
    add_methods(page, runs[runs["run"].isin(used)])
    output.write_text(render(page), "utf-8")
    return output


def _compare(store: Store, section: Section, traits: list[str], results: pd.DataFrame) -> None:
    if (current := results[~results["stale"].astype(bool)])["trait"].nunique() > 1:
        # The traits may come from different runs, so the table's own FDR is taken here.
        current = current.assign(q_all=benjamini_hochberg(current["p"].to_numpy(float)))
        section.plot("Traits by tissues", plot_atlas(Connectivity(current, pd.DataFrame())))
    if len(traits) > MOST_TRAITS_COMPARED:
        section.text("`cisgraph query shared` gives what any two of them share.")
        return
    for trait, other in combinations(traits, 2):
        try:
            shared = _answer(store, "shared", trait=trait, other=other)
        except InputError as error:
            section.text(f"{trait} and {other} are not compared, since {error}.")
            continue
        if shared.empty:
            section.text(f"{trait} and {other} share no credible variant and no significant gene.")
        caption = f"What {trait} and {other} share: sums of PIP, or -log10 p for a gene score."
        section.table(caption, shared)
