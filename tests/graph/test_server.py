import hashlib
import ipaddress
import socket
import stat
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
import yaml

from cisgraph import GraphError, InputError, KnowledgeBase, ServerError
from cisgraph.server import jars, settings


def password_of(kb):
    return (kb.home / "server" / "password").read_text().strip()


def test_the_server_listens_only_on_loopback_and_keeps_its_password_private(kb, world, capsys):
    process = psutil.Process(kb.start().pid)
    listening = [it.laddr.ip for it in process.net_connections() if it.status == "LISTEN"]
    addresses = [ipaddress.ip_address(ip.removeprefix("::ffff:")) for ip in listening]
    assert [address.is_loopback for address in addresses] == [True, True]

    password = password_of(kb)
    assert len(password) >= 32
    assert stat.S_IMODE((kb.home / "server" / "password").stat().st_mode) == 0o600
    assert password not in " ".join([*process.cmdline(), kb.browser()])
    kb.load_scores(world / "scores.tsv")
    assert password not in kb.list_runs().to_csv() + capsys.readouterr().err
    files = [path for path in kb.home.rglob("*") if path.is_file() and "data" not in path.parts]
    assert [path.name for path in files if password.encode() in path.read_bytes()] == ["password"]


def test_the_safe_settings_are_in_force(kb):
    status = kb.start()
    wanted = settings.safe_settings(int(status.uri.rpartition(":")[2]))
    in_force = kb.cypher("SHOW SETTINGS $names YIELD name, value", {"names": list(wanted)})
    assert dict(in_force.to_numpy()) == wanted
    with build_opener(ProxyHandler({})).open(status.browser) as page:
        assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
        assert b"Neo4j Browser" in page.read()
    with pytest.raises(GraphError):
        kb.cypher("LOAD CSV FROM 'file:///password' AS line RETURN line")


def test_a_uri_reaches_the_same_graph_and_starts_nothing(loaded, tmp_path, monkeypatch):
    uri = loaded.status().uri
    monkeypatch.setenv("CISGRAPH_URI", uri)
    for wrong in (None, "wrong"):
        with pytest.raises(ServerError, match="CISGRAPH_PASSWORD"):
            KnowledgeBase(tmp_path, password=wrong).list_tissues()
    monkeypatch.setenv("CISGRAPH_PASSWORD", password_of(loaded))
    with KnowledgeBase(tmp_path) as other:
        assert other.status().browser == loaded.status().browser
        other.remove(tissue="skin")
        assert other.connectivity().table["tissue"].tolist() == ["liver", "brain"]
        with pytest.raises(InputError, match="will not stop it"):
            other.stop()
    assert not (tmp_path / "server").exists()
    assert len(loaded.list_results()) == 2


def test_a_uri_that_cannot_be_used_is_one_message(tmp_path):
    with socket.socket() as held:  # bound but not listening, so nothing else can answer
        held.bind(("127.0.0.1", 0))
        for uri in [f"bolt://127.0.0.1:{held.getsockname()[1]}", "nonsense"]:
            with pytest.raises(ServerError, match="cannot reach Neo4j"):
                KnowledgeBase(tmp_path, uri=uri).list_tissues()
    with pytest.raises(InputError, match="must not hold") as refusal:
        KnowledgeBase(tmp_path, uri="bolt://me:secret@127.0.0.1")
    assert "secret" not in str(refusal.value)


def test_status_makes_no_home(tmp_path):
    assert KnowledgeBase(tmp_path / "new").status().state == "stopped"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("gigabytes", "heap", "cache"), [(2, 768, 512), (24, 3072, 6144)])
def test_memory_follows_the_machine(monkeypatch, gigabytes, heap, cache):
    monkeypatch.setenv("CISGRAPH_MEMORY_GB", str(gigabytes))
    memory = settings.machine_memory()
    assert f"-Xmx{heap}m" in settings.java_options(memory)
    assert f"pagecache.size={cache}m" in settings.configuration(1, 2, memory)


def test_a_jar_is_used_only_if_it_matches_the_lock(tmp_path, write, monkeypatch):
    served = write("mirror/org/example/part/1.0/part-1.0.jar", b"tampered")
    jar = jars.Jar("org.example:part:1.0", 7, hashlib.sha256(b"genuine").hexdigest())
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("CISGRAPH_MAVEN_MIRROR", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(ServerError, match="checksum is not the locked one"):
            jars.install([jar], tmp_path / "cache")
        assert not list((tmp_path / "cache").rglob("*.jar"))

        served.write_bytes(b"genuine")
        (path,) = jars.install([jar], tmp_path / "cache")
        path.write_bytes(b"damaged")
        assert jars.install([jar], tmp_path / "cache")[0].read_bytes() == b"genuine"
        mirror.shutdown()


def test_docker_compose_has_the_same_version_and_settings_and_no_default_password():
    compose = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
    service = compose["services"]["neo4j"]
    assert service["image"] == f"neo4j:{jars.NEO4J_VERSION}-community"
    assert service["ports"] == ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    assert service["environment"]["NEO4J_AUTH"].startswith("neo4j/${CISGRAPH_PASSWORD:?")
    for name, value in settings.safe_settings(7687).items():
        variable = "NEO4J_" + name.replace("_", "__").replace(".", "_")
        assert service["environment"][variable] == value
