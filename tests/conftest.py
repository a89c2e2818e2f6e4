import gc
import os
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from benchmarks import data
from benchmarks.simulated_networks import simulate
from cisgraph import KnowledgeBase
from cisgraph.demo.association import write_association_study
from cisgraph.demo.genome import Sizes
from cisgraph.demo.run import infer_from
from cisgraph.demo.simulate import simulate as simulate_study
from cisgraph.server import settings as server_settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# The two test processes inherit this. Spinning BLAS threads would take the other's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000)  # as the command does

# These servers do too little for Java's optimising compiler to earn its time back.
SHORT_LIVED_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_graph(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        for name in ("URI", "USER", "PASSWORD", "DATABASE"):
            environment.delenv(f"CISGRAPH_{name}", raising=False)
        environment.setenv("JAVA_TOOL_OPTIONS", SHORT_LIVED_JAVA)
        environment.setenv("CISGRAPH_HOME", str(tmp_path_factory.mktemp("default") / "home"))
        yield


@pytest.fixture(scope="session")
def real():
    """The real data and the peers' answers."""
    if not data.DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the real data are not in {data.SHARED}; point CISGRAPH_SHARED at them")
    return data


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A folder of small simulated inputs, in which liver is planted."""
    folder = tmp_path_factory.mktemp("world")
    simulate(genes=800, tfs=30, module=40, tissues=["brain", "liver", "skin"]).write(folder)
    return folder


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """One real server, in a home whose path needs quoting."""
    knowledge = KnowledgeBase(tmp_path_factory.mktemp("graph") / "my hôme's")
    # Each test empties the graph, after which Neo4j would plan every statement anew.
    usual, kept_plans = server_settings.configuration, "dbms.cypher.min_replan_interval=1h\n"
    with patch.object(server_settings, "configuration", lambda *it: usual(*it) + kept_plans):
        yield knowledge
        knowledge.stop()


def _emptied(running):
    with running._connection.graph().session(write=True) as session:
        for everything in ("()-[item]->()", "(item)"):
            statement = f"MATCH {everything} CALL (item) {{ DELETE item }} IN TRANSACTIONS"
            session.run(statement + " OF 50000 ROWS").consume()
    with KnowledgeBase(running.home) as knowledge:
        yield knowledge


@pytest.fixture
def kb(running):
    """That server, emptied."""
    yield from _emptied(running)


@pytest.fixture(scope="module")
def shared_kb(running):
    """The same, for a module whose tests only read."""
    yield from _emptied(running)


@pytest.fixture
def loaded(kb, world):
    kb.load_genes(world / "genes.bed", build="hg19")
    kb.load_network(world / "networks")
    kb.load_scores(world / "scores.tsv", trait="asthma")
    return kb


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def messages(caplog):
    """What the user is told, in its `text`."""
    caplog.set_level("INFO", "cisgraph")
    return caplog


def _with_circuit(folder, world):
    world.write(folder)
    world.write_evidence(folder)
    write_association_study(world, folder)
    infer_from(folder, folder / "circuit")
    return folder


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The demo's inputs: a circuit, what it was inferred from, and data to check it against."""
    return _with_circuit(tmp_path_factory.mktemp("study"), simulate_study())


@pytest.fixture(scope="session")
def examples_study(tmp_path_factory):
    """The same files and tissues at a third of the size, for the manual's examples."""
    sizes = Sizes(genes=700, tfs=36, isoforms=900, promoters=1_400, enhancers=700, module=35)
    return _with_circuit(tmp_path_factory.mktemp("examples"), simulate_study(0, sizes))


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """The same with four tissues, and small enough to load in a second."""
    sizes = Sizes(genes=200, tfs=12, isoforms=300, promoters=700, enhancers=300, module=20)
    lineages = {"digestive": ["colon", "liver"], "neural": ["brain", "retina"]}
    return _with_circuit(tmp_path_factory.mktemp("small"), simulate_study(1, sizes, lineages, 7))


@pytest.fixture(scope="session")
def toy(real):
    return real.CIRCUIT_INPUTS / "authors_toy_circuit"


# Long files go first, so that both processes end together. Those that restart the server go last.
EARLY = ("graph/test_real_data", "test_real_", "test_models", "test_enrichment")
RESTARTING = ("test_importing", "test_backups")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes the tests of the shared server, which is slow until it has warmed up."""

    def place(item):
        if "running" in item.fixturenames:
            return 0, item.path.stem in RESTARTING
        return 1, [*(name in item.path.as_posix() for name in EARLY), True].index(True)

    items.sort(key=place)
    for item in items:
        group = "server" if "running" in item.fixturenames else item.module.__name__
        item.add_marker(pytest.mark.xdist_group(group))
