"""Which Neo4j to use: the home's own server, or one at a URI."""

import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cisgraph.errors import CisgraphError, InputError
from cisgraph.home import Commits, Home
from cisgraph.server.managed import USER, ManagedServer, Status

if TYPE_CHECKING:
    from cisgraph.graph import Graph


class Connection:
    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        uri: str | None = None,
        user: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> None:
        self.home = Home(home)
        self.server = ManagedServer(self.home)
        self.uri = os.environ.get("CISGRAPH_URI", "") if uri is None else uri
        if self.uri and "@" in self.uri:
            raise InputError(
                "the URI must not hold a user or a password; "
                "set CISGRAPH_USER and CISGRAPH_PASSWORD"
            )
        self.user = (self.uri and (user or os.environ.get("CISGRAPH_USER"))) or USER
        self._password = password or os.environ.get("CISGRAPH_PASSWORD")
        self._database = database or os.environ.get("CISGRAPH_DATABASE") or None
        self._graph: Graph | None = None

    def graph(self) -> Graph:
        """Connect, starting the home's server if it is not running."""
        from cisgraph.graph import Address, Graph  # slow to import; `db status` needs no driver

        def locate(halted: Address | None) -> Address:
            if self.uri:
                return Address(self.uri, self.user, self._password, self._database)
            if halted:
                self.server.end_halted(halted.pid)
            status = self.server.start()
            return Address(str(status.uri), USER, self.server.password(), "neo4j", status.pid)

        if self._graph is None:
            self.home.prepare()
            self._graph = Graph(locate, Commits(self.home))
        else:
            self._graph.follow()
        return self._graph

    def own_server(self, task: str) -> ManagedServer:
        if self.uri:
            raise InputError(
                f"cisgraph did not start the server at {self.uri}, so it will not {task}"
            )
        return self.server

    def close(self) -> None:
        if self._graph is not None:
            self._graph.close()
            self._graph = None

    def start(self) -> Status:
        graph = self.graph()
        if not self.uri:
            return self.server.status()
        return Status("running", self.uri, _browser_of(graph))

    def stop(self) -> bool:
        server = self.own_server("stop it")
        self.close()
        return server.stop()

    def status(self) -> Status:
        if not self.uri:
            return self.server.status()
        self.close()  # an open connection would hide that the server has gone
        return self.start()


def _browser_of(graph: Graph) -> str | None:
    from cisgraph.graph import column

    statement = """
        SHOW SETTINGS 'server.http.enabled', 'server.http.advertised_address'
        YIELD name, value RETURN [name, value]
    """
    try:
        found = dict(graph.read(column, statement))
    except CisgraphError:  # a hosted server does not show its settings
        return None
    if found.get("server.http.enabled") != "true":
        return None
    host = urlsplit(graph.uri).hostname or ""
    port = found["server.http.advertised_address"].rpartition(":")[2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/browser/"
