"""`run`: a study's steps, in order. Each is stored as it ends, so a run that is killed goes on."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from cisgraph.errors import NoLoci
from cisgraph.knowledge_base import KnowledgeBase
from cisgraph.loader.files.sources import PathLike
from cisgraph.progress import bar, log
from cisgraph.study.inputs import Checker, load
from cisgraph.study.ledger import Ledger
from cisgraph.study.plan import Input, Study, read_study

FEWEST_CHROMOSOMES = 12
DONE, UNCHANGED = "done", "unchanged"


class _Run:
    def __init__(self, kb: KnowledgeBase, study: Study, threads: int | None) -> None:
        self._kb, self._study, self._threads = kb, study, threads
        self._ledger, self._made = Ledger(kb), list[str]()
        self.rows: list[tuple[str, str, str]] = []
        self._notes: list[str] = []

    def _stamps(self, *kinds: str) -> list[str]:
        return [name for name in self._made if name.partition(":")[0] in kinds]

    def _names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(name.partition(":")[2] for name in self._stamps(kind)))

    def _step(self, step: str, subject: str, key: str, work: Callable[[], list[str]]) -> None:
        made, outcome = self._ledger.done(key), UNCHANGED
        if made is None:
            log.info(f"\nStep {len(self.rows) + 1}: {step} {subject}")
            self._ledger.record(key, made := work())
            outcome = DONE
        self._made += made
        self.rows.append((step, subject, outcome))

    def _omit(self, step: str, trait: str, reason: str) -> None:
        self._notes.append(f"`{step}` was not done for {trait}: {reason}.")
        log.info(self._notes[-1])
        self.rows.append((step, trait, f"not done: {reason}"))

    def _analyse(
        self,
        step: str,
        traits: list[str],
        needs: Iterable[str],
        method: Callable[..., object],
        files: Sequence[Path] = (),
    ) -> None:
        settings, kind = self._study.settings[step], step.replace("score-genes", "scores")

        def work() -> list[str]:
            method(traits, threads=self._threads, **settings)
            return [f"{kind}:{trait}" for trait in traits]

        key = self._ledger.key((step, traits, settings), files, ["genes:", *needs])
        self._step(step, ", ".join(traits), key, work)

    def _key_of(self, it: Input) -> str:
        stated = it.kind, it.name, it.paths, it.options, self._study.build
        return self._ledger.key(stated, it.files, [])

    def check(self) -> None:
        due = [it for it in self._study.inputs if self._ledger.done(self._key_of(it)) is None]
        if not due:
            return
        log.info(f"Checking the inputs that are new or changed: {len(due):,}")
        checker, level = Checker(self._study), log.level
        with bar("Checking", len(due)) as advance:
            log.setLevel(logging.WARNING)  # the loads will say what was read
            try:
                for it in due:
                    checker.check(it)
                    advance(1)
            finally:
                log.setLevel(level)

    def load(self) -> None:
        for it in self._study.inputs:
            work = partial(load, self._kb, it, self._study.build)
            self._step(f"load {it.kind}", it.name or it.paths[0].name, self._key_of(it), work)

    def score_genes(self, trait: str) -> None:
        if not (panels := self._names("panel")):
            return self._omit("score-genes", trait, "the study names no panel")
        pathways = [path for it in self._study.of("pathways") for path in it.paths]
        method = partial(self._kb.score_genes, panel=panels[0], pathways=pathways)
        needs = [f"gwas:{trait}", *self._stamps("panel")]
        return self._analyse("score-genes", [trait], needs, method, pathways)

    def rank_tissues(self) -> None:
        traits, tissues = [], self._names("tissue")
        for trait in self._names("scores"):
            count = self._kb.list_scores(trait)["chromosome"].nunique()
            if not tissues:
                self._omit("connectivity", trait, "the study names no networks")
            elif count < FEWEST_CHROMOSOMES:
                reason = (
                    f"it compares genes across the genome, and {count} chromosome(s) are scored"
                )
                self._omit("connectivity", trait, reason)
            else:
                traits.append(trait)
        if traits:
            method = partial(self._kb.connectivity, tissue=tissues)
            self._analyse("connectivity", traits, self._stamps("scores", "tissue"), method)

    def map_loci(self, trait: str) -> None:
        kb, panels, annotations = self._kb, self._names("panel"), self._names("annotation")
        circuits = [it for it in self._names("tissue") if f"circuit:{it}" in self._ledger.stamps]
        tissues = list(dict.fromkeys(circuits + self._names("links")))
        needs, prior = [f"gwas:{trait}", *self._stamps("panel")], "flat"
        if annotations or tissues:
            sources = [*self._stamps("annotation", "links"), *(f"circuit:{it}" for it in circuits)]
            panel = panels[0] if panels else False
            method = partial(kb.enrich, annotation=annotations, tissue=tissues, panel=panel)
            self._analyse("enrich", [trait], needs + sources, method)
            needs, prior = [*needs, f"enrich:{trait}"], "sparse"
            if not kb.enrichment(trait).summary["signal"].item():
                self.rows[-1] = ("enrich", trait, "done, but the study has too little signal")
        else:
            self._omit("enrich", trait, "the study names no annotations, circuit or links")
        self._analyse("loci", [trait], [*needs, "blocks:"], partial(kb.loci, prior=prior))
        if not panels:
            self._omit("finemap", trait, "the study names no panel")
        elif not kb.gwas(trait).is_signed:
            self._omit("finemap", trait, "its statistics have no directions of effect")
        else:
            mapping = partial(kb.finemap, panel=panels[0], prior=prior)
            try:
                self._analyse("finemap", [trait], [*needs, f"loci:{trait}"], mapping)
            except NoLoci:
                self._omit("finemap", trait, "it has no locus")

    def report(self) -> None:
        study, ledger = self._study, self._ledger
        traits = [it.name for it in study.inputs if it.kind in ("gwas", "scores")]

        def key() -> str:
            written = [study.report] * study.report.exists()
            return ledger.key((traits, self._notes, study.drawn_loci), written, ledger.stamps)

        outcome = UNCHANGED
        if ledger.done(key()) is None:
            self._kb.report(study.report, traits, loci=study.drawn_loci, notes=self._notes)
            ledger.record(key(), [])
            outcome = DONE
        self.rows.append(("report", str(study.report), outcome))


def run(
    path: PathLike, kb: KnowledgeBase | None = None, *, threads: int | None = None
) -> pd.DataFrame:
    """Take a study from its TOML file to its report, in `kb` or else the usual home.

    Returns each `step` with its `subject` and `outcome`.
    """
    if kb is None:
        with KnowledgeBase() as usual:
            return run(path, usual, threads=threads)
    study = read_study(path)
    steps, given = _Run(kb, study, threads), [it.name for it in study.of("scores")]
    steps.check()
    steps.load()
    for gwas in study.of("gwas"):
        if gwas.name not in given:
            steps.score_genes(gwas.name)
    steps.rank_tissues()
    for gwas in study.of("gwas"):
        steps.map_loci(gwas.name)
    steps.report()
    return pd.DataFrame(steps.rows, columns=["step", "subject", "outcome"])
