"""A local stand-in for the publishers of `fetch`, which serves the real data."""

import gzip
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

NETWORKS = (
    "Network_compendium/Tissue-specific_regulatory_networks_FANTOM5-v1/32_high-level_networks"
)


def fill(folder, real):
    """Every file that has a checksum, as it was published, and the 32 networks in their archive."""
    for path in (real.GENES, real.HGNC, real.LD / "ldetect/EUR.b37.bed"):
        (folder / path.name).write_bytes(path.read_bytes())
    for name, path in {
        "ReactomePathways.gmt": real.REACTOME,
        "arthritis.genes.out": real.magma_file("rheumatoid_arthritis"),
        "sclerosis.genes.out": real.magma_file("multiple_sclerosis"),
        "coronary.genes.out": real.magma_file("coronary_artery_disease"),
    }.items():
        (folder / name).write_bytes(gzip.decompress(path.read_bytes()))
    with zipfile.ZipFile(folder / "Network_compendium.zip", "w") as archive:
        archive.writestr("Network_compendium/Other_networks/other.txt", "A\tB\n")
        for path in real.NETWORKS.iterdir():
            archive.write(path, f"{NETWORKS}/{path.name}")
    return folder


class _Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, destination):
        destination.write(source.read(self.server.breaks_after))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Set the server's `breaks_after` to drop each connection after so many bytes."""
    handler = partial(_Handler, directory=folder)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        server.breaks_after = -1
        Thread(target=partial(server.serve_forever, 0.02), daemon=True).start()
        patch.setenv("CISGRAPH_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("no_proxy", "127.0.0.1")
        try:
            yield server
        finally:
            server.shutdown()
