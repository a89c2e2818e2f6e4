"""A connection to Neo4j, with its failures put in the user's terms."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import neo4j
from neo4j import exceptions

from cisgraph.errors import GraphError, ServerError
from cisgraph.home import Commits

Transaction = neo4j.ManagedTransaction | neo4j.Transaction


_HALTED = ("needs to be restarted", "Could not append transaction")


class _Halted(ServerError):
    """The database serves nothing more until its server is restarted."""


@dataclass(frozen=True)
class Address:
    """`pid` is that of a home's own server."""

    uri: str
    user: str
    password: str | None = field(repr=False)
    database: str | None
    pid: int | None = None


class Graph:
    """`locate` waits until the server runs, and first ends the halted one that it is given.

    A restart, as for a backup, is followed.
    """

    def __init__(self, locate: Callable[[Address | None], Address], commits: Commits) -> None:
        self._locate, self.commits, self._moving = locate, commits, Lock()
        self._connect(locate(None))

    def _connect(self, address: Address) -> None:
        self.uri = address.uri
        with self._explained():
            driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.user, address.password) if address.password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                initial_retry_delay=0.05,
                max_transaction_retry_time=10,
                fetch_size=-1,
            )
            try:
                driver.verify_connectivity()
            except BaseException:
                driver.close()
                raise
        # Lets each transaction see the ones before it, also on a cluster.
        self._bookmarks = None if address.pid else neo4j.GraphDatabase.bookmark_manager()
        self._driver, self._address = driver, address

    def follow(self, halted: Address | None = None) -> Address:
        """Connect anew if the server has been restarted."""
        with self._moving:
            if (address := self._locate(halted)) != self._address:
                earlier = self._driver
                self._connect(address)
                earlier.close()
            return address

    def close(self) -> None:
        self._driver.close()

    def read[Outcome](self, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Call `work(transaction, *arguments)` in a transaction that refuses writes."""

        def once() -> Outcome:
            with self.session(write=False) as session:
                return session.execute_read(work, *arguments)

        before = self._address
        try:
            return self.commits.between(once)
        except (GraphError, ServerError) as error:
            if self.follow(before if isinstance(error, _Halted) else None) == before:
                raise
        return self.commits.between(once)

    def write[Outcome](
        self, work: Callable[..., Outcome], *arguments: Any, unread: bool = False
    ) -> Outcome:
        """Call `work(transaction, *arguments)`, and commit all that it did or nothing.

        An `unread` change, such as to a tissue that is marked as loading, disturbs no reader.
        """

        def counted(tx: Transaction) -> Outcome:
            commit.close()  # of an attempt before this one
            outcome = work(tx, *arguments)
            if not unread:
                commit.enter_context(self.commits.committing())
            return outcome

        with self.session(write=True) as session, ExitStack() as commit:
            return session.execute_write(counted)

    @contextmanager
    def rehearsal(self) -> Iterator[Transaction]:
        """A transaction that sees its own writes, and is then rolled back."""
        with self.session(write=True) as session:
            tx = session.begin_transaction()
            try:
                yield tx
            finally:
                tx.close()

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        with (
            self._explained(),
            self._driver.session(
                database=self._address.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._bookmarks,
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
            if isinstance(error, exceptions.DatabaseUnavailable) or (
                isinstance(error, exceptions.DatabaseError)
                and any(words in (error.message or "") for words in _HALTED)
            ):
                raise _Halted(
                    "Neo4j's database has stopped, perhaps because its disk is full. If so, free "
                    "some space; the next command then goes on from here"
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
