"""A connection to Neo4j, with its failures put in the user's terms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from cisgraph.errors import GraphError, ServerError

Transaction = neo4j.ManagedTransaction


class Graph:
    def __init__(self, uri: str, user: str, password: str | None, database: str | None) -> None:
        self.uri = uri
        self._database = database
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(user, password) if password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                initial_retry_delay=0.05,
                max_transaction_retry_time=10,
                fetch_size=-1,
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise
        # Lets each transaction see the ones before it, also on a cluster.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        self._driver.close()

    def read[Outcome](self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Call `work(transaction, *arguments)` in a transaction that refuses writes."""
        with self.session(write=False) as session:
            return session.execute_read(work, *arguments)

    def write[Outcome](self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Call `work(transaction, *arguments)`, and commit all that it did or nothing."""
        with self.session(write=True) as session:
            return session.execute_write(work, *arguments)

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with (
            self._explained(),
            self._driver.session(
                database=self._database, default_access_mode=mode, bookmark_manager=self._bookmarks
            ) as session,
        ):
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise ServerError(
                f"Neo4j at {self.uri} refused the user name or password; "
                "with --uri they come from CISGRAPH_USER and CISGRAPH_PASSWORD"
            ) from error
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise GraphError(
                    "this statement changes the graph; allow that with --write"
                ) from error
            raise GraphError(f"Neo4j says: {error.message}") from error
        except exceptions.DriverError as error:
            cause = str(error).splitlines()[0].rstrip(":")
            raise ServerError(f"cannot reach Neo4j at {self.uri}: {cause}") from error


def rows(tx: Transaction, statement: str, **parameters: Any) -> list[dict[str, Any]]:
    return [dict(record) for record in tx.run(statement, parameters)]


def column(tx: Transaction, statement: str, **parameters: Any) -> list[Any]:
    return [record[0] for record in tx.run(statement, parameters)]


def row(tx: Transaction, statement: str, **parameters: Any) -> list[Any]:
    """The values of a statement's only row."""
    return tx.run(statement, parameters).single(strict=True).values()


def change(tx: Transaction, statement: str, **parameters: Any) -> neo4j.SummaryCounters:
    """Run a statement, and return what the database says it did."""
    return tx.run(statement, parameters).consume().counters
