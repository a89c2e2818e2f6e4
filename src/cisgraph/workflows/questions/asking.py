"""Named queries, asked and answered. A lookup imports neither numpy nor pandas."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cisgraph.graph import Transaction
from cisgraph.progress import log
from cisgraph.queries import catalogue
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.statement import Columns, Statement
from cisgraph.questions import question_named
from cisgraph.workflows.questions.statements import STATEMENTS
from cisgraph.workflows.questions.subjects import Subjects, UnplacedVariant
from cisgraph.workflows.store import Store

WITH_STATISTICS = ("tfs", "drivers")


@dataclass(frozen=True)
class Answer:
    """`tissues` are those whose networks it rests on."""

    question: str
    statement: Statement
    tissues: dict[str, Properties]
    columns: Columns


def ask(
    store: Store, name: str, given: Mapping[str, Any], *, run: bool = True, quiet: bool = False
) -> Answer:
    question = question_named(name)
    arguments = question.arguments(given)
    limit, computed = arguments.pop("limit"), question.name in WITH_STATISTICS

    # One transaction, so that the tissues are still whole when the statement reads them.
    def answer(tx: Transaction) -> tuple[Answer, list[str]]:
        the = Subjects(tx)
        statement = STATEMENTS[question.name](the, **arguments).limited(None if computed else limit)
        columns = statement.run(tx) if run else {}
        return Answer(question.name, statement, the.used, columns), the.notes

    graph = store.for_reading()
    try:
        found, notes = graph.read(answer)
    except UnplacedVariant as unplaced:
        from cisgraph.workflows.gwas.stored import place_in_studies

        if not (place := place_in_studies(store, unplaced.name)):
            raise
        arguments |= {key: place for key in ("variant", "locus") if key in arguments}
        found, notes = graph.read(answer)
    for note in [] if quiet else [*notes, *catalogue.cut_notes(found.tissues.values())]:
        log.info(note)
    columns = found.columns
    if computed and run:
        from cisgraph.workflows.questions.statistics import with_statistics

        columns = {it: values[:limit] for it, values in with_statistics(graph, found).items()}
    return Answer(
        found.question, found.statement, found.tissues, _with_cuts(columns, found.tissues)
    )


def _with_cuts(columns: Columns, tissues: Mapping[str, Properties]) -> Columns:
    cuts = {name: it["cut"] for name, it in tissues.items() if "cut" in it}
    if not (cuts and columns):
        return columns
    if "tissue" in columns:
        return columns | {"cut": [cuts.get(name) for name in columns["tissue"]]}
    note = "; ".join(catalogue.cut_notes(tissues.values()))
    return columns | {"cut": [note] * len(next(iter(columns.values())))}
