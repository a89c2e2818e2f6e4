import hashlib
import io
import tarfile

import pytest

import cisgraph
from cisgraph import InputError, UnknownName
from cisgraph.loader.files import sources
from cisgraph.server import jars
from cisgraph.tally import Tally
from cisgraph.workflows.fetching import public_files

from ..mirror import fill, serving


@pytest.fixture(scope="module")
def mirror(real, tmp_path_factory):
    return fill(tmp_path_factory.mktemp("mirror"), real)


def tar_of(path, *names):
    with tarfile.open(path, "w:gz") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"data"))
        link = tarfile.TarInfo("a/1000G.EUR.link")
        link.type, link.linkname = tarfile.SYMTYPE, "../.."
        archive.addfile(link)
    return path


def test_each_checksum_is_that_of_the_real_file_and_nothing_is_fetched_twice(mirror, tmp_path):
    names = [name for name, it in public_files().items() if "sha256" in it]
    with serving(mirror) as server:
        first = cisgraph.fetch(names, tmp_path)
        server.breaks_after = 0
        assert cisgraph.fetch(names, tmp_path).equals(first)
    assert len(first) == len(list(tmp_path.iterdir())) == 7
    assert cisgraph.fetch()[["licence", "citation"]].map(len).min(axis=None) > 2
    with pytest.raises(UnknownName, match="did you mean 'genes'"):
        cisgraph.fetch("gene")


@pytest.mark.parametrize("name", ["genes", "networks"])
def test_a_broken_download_leaves_nothing_and_the_next_one_works(mirror, tmp_path, name):
    with serving(mirror) as server:
        server.breaks_after = 10_000
        with pytest.raises(InputError, match="Nothing was kept"):
            cisgraph.fetch(name, tmp_path)
        assert not list(tmp_path.iterdir())
        server.breaks_after = -1
        cisgraph.fetch(name, tmp_path)
    (path,) = tmp_path.iterdir()
    assert path.read_bytes() == (mirror / path.name).read_bytes()


def test_a_broken_download_of_neo4j_leaves_no_jar_and_the_next_one_works(
    write, tmp_path, monkeypatch
):
    write("maven/org/example/part/1.0/part-1.0.jar", b"genuine")
    jar = jars.Jar("org.example:part:1.0", 7, hashlib.sha256(b"genuine").hexdigest())
    with serving(tmp_path / "maven") as server:
        monkeypatch.setenv("CISGRAPH_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        server.breaks_after = 3
        with pytest.raises(cisgraph.ServerError, match="could not download"):
            jars.install([jar], tmp_path / "cache")
        assert not list((tmp_path / "cache").rglob("*.jar"))
        server.breaks_after = -1
        assert jars.install([jar], tmp_path / "cache")[0].read_bytes() == b"genuine"


@pytest.mark.parametrize(
    ("name", "cause"), [("genes", "checksum"), ("networks", "damaged"), ("panel", "damaged")]
)
def test_an_error_page_is_not_taken_for_the_file(write, tmp_path, name, cause):
    write(f"mirror/{public_files()[name]['file']}", "<html>moved</html>")
    with serving(tmp_path / "mirror"), pytest.raises(InputError, match=cause):
        cisgraph.fetch(name, tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


def test_an_archive_cannot_write_outside_its_folder(write, tmp_path):
    served = write(f"mirror/{public_files()['panel']['file']}", "")
    tar_of(served, "a/1000G.EUR.1.bed", "a/x/../../1000G.EUR.2", f"{tmp_path}/1000G.EUR.3", "other")
    with serving(served.parent):
        cisgraph.fetch("panel", tmp_path / "data")
    written = {it.relative_to(tmp_path).as_posix() for it in tmp_path.rglob("*") if not it.is_dir()}
    assert written - {f"mirror/{served.name}"} <= {
        f"data/panel/1000G.EUR.{it}" for it in ("1.bed", 2, 3)
    }
    assert "data/panel/1000G.EUR.1.bed" in written


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_FILES", "files"), ("LARGEST_ARCHIVE", "unpacks to")]
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(sources, limit, 2)
    path = tar_of(tmp_path / "many.tgz", "a", "b", "c")
    with pytest.raises(InputError, match=message), sources.find_files(path, Tally()):
        pass
