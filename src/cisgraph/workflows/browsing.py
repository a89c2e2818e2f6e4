"""Neo4j Browser on the user's graph, with a style and with saved queries on its own names."""

import hashlib
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from cisgraph.errors import InputError
from cisgraph.graph import Transaction, rows
from cisgraph.home import replacing
from cisgraph.progress import log
from cisgraph.queries import catalogue, pictures
from cisgraph.queries.statement import Statement, any_of, filled
from cisgraph.questions import QUESTIONS
from cisgraph.report import browser
from cisgraph.schema.model import READY
from cisgraph.schema.relationships import ENHANCES
from cisgraph.server import browser_files
from cisgraph.workflows.questions.asking import WITH_STATISTICS
from cisgraph.workflows.questions.statements import STATEMENTS
from cisgraph.workflows.questions.subjects import Subjects, relationship_of
from cisgraph.workflows.store import Store

TISSUES_COMPARED, ROWS_SHOWN = 3, 100


def saved_queries(tx: Transaction) -> dict[str, str]:
    """By name: those pictures and named queries that this graph can answer, the richest first."""
    the, names = Subjects(tx), dict[str, Any]()
    networks = {n: it for n, it in the.stored.items() if it["state"] == READY and it["edges"]}
    for statement in (pictures.BEST_RESULT, pictures.BEST_VARIANT):
        names |= next(iter(rows(tx, statement)), {})
    saved, parts = dict[str, str](), dict[str, str]()

    def add(name: str, title: str, statement: Statement) -> None:
        saved[name] = f"// {title}\n{statement.pasteable()}"

    def picture(name: str, title: str, template: str) -> None:
        add(name, title.format_map(names), Statement(filled(template, **parts), names))

    if "variant" in names:
        parts["enhances"] = ENHANCES.of(the.stored[names["tissue"]]["suffix"])
        picture("variant", "A variant: {variant} in {tissue}", pictures.VARIANT)
    if networks:
        own = networks.get(names.get("tissue", "")) or next(iter(networks.values()))
        others = [it for it in networks.values() if it is not own and it["directed"]]
        parts["network"] = relationship_of(own)
        parts["networks"] = any_of(map(relationship_of, [own, *others[: TISSUES_COMPARED - 1]]))
        names |= {"tissue": own["name"], **rows(tx, filled(pictures.SOME_EDGE, **parts))[0]}
        picture("around", "Around {gene} in {tissue}", pictures.REGULATORS)
        if others and own["directed"]:
            picture("across", "Across tissues: {gene}", pictures.ACROSS_TISSUES)
    else:
        others = []
    if "trait" in names:
        picture("ranking", "Best tissues: {trait}", pictures.TISSUES)
    seconds = {
        "paths": names.get("tf"),
        "differences": others[0]["name"] if others else None,
        "shared": next((it for it in catalogue.trait_nodes(tx) if it != names.get("trait")), None),
    }
    for name, question in QUESTIONS.items():
        given = {it.name: names.get(it.name) for it in question.parameters}
        given |= {"other": seconds[name]} if name in seconds else {}
        with suppress(InputError):  # the graph lacks what it needs
            arguments = question.arguments(given)
            del arguments["limit"]
            if name not in WITH_STATISTICS:
                add(
                    f"query-{name}",
                    f"Query {name}",
                    STATEMENTS[name](the, **arguments).limited(ROWS_SHOWN),
                )
    return saved


def browser_address(store: Store) -> str:
    graph, connection = store.for_reading(), store.connection
    status = connection.start()
    if status.browser is None:
        raise InputError(f"the server at {connection.uri} serves no Browser; use its own console")
    parts = urlsplit(status.uri or "")
    login = f"{parts.scheme}://{quote(connection.user)}@{parts.netloc}"
    address = f"{status.browser}?dbms={quote(login, safe='')}"
    style = browser.style_for(graph.read(catalogue.tissue_nodes).values())
    saved = graph.read(saved_queries)
    if connection.uri:
        folder = store.home.cache / "browser"
        texts = {f"{name}.cypher": text for name, text in saved.items()}
        for name, text in {"style.grass": browser.as_grass(style), **texts}.items():
            with replacing(folder / name) as file:
                file.write(text.encode())
        log.info(f"For a style and saved queries, drop the files of {folder} on Browser's window")
        return address
    server = connection.server
    # The pages name genes and traits and need no login, so their own name must be hard to guess.
    stem = "cisgraph-" + hashlib.sha256(f"page of {server.password()}".encode()).hexdigest()[:24]
    browser_files.publish(server.folder, browser.launch_pages(stem, style, saved, address))
    log.info(f"Log in as {connection.user} with the password in {server.password_file}")
    return f"{status.browser}{stem}.html"
