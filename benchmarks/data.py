"""Where the real data and the peers' answers lie. Tests and benchmarks read them in place."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("CISGRAPH_SHARED") or Path(__file__).parents[2] / "shared")
DATA = SHARED / "data"
MAGNUM = SHARED / "reference" / "connectivity"
NETWORKS = DATA / "networks" / "marbach2016_32_top250k"
GENES = DATA / "genes" / "marbach2016" / "gene_coord.bed"
TFS_AND_MHC = DATA / "genes" / "marbach2016" / "tfs_mhc.txt"
HGNC = DATA / "genes" / "hgnc_complete_set.txt.gz"
MAGMA = DATA / "gene_scores" / "magma"
CIRCUIT_INPUTS = DATA / "circuit_inputs"
GTEX = DATA / "annotations" / "gtex" / "gtex_eqtl_caviar.liver_blood.tsv.gz"
JEME = DATA / "annotations" / "jeme"
HG38_TO_HG19 = DATA / "annotations" / "chains" / "hg38ToHg19.over.chain.gz"


def network_file(tissue: str) -> Path:
    return NETWORKS / f"{tissue}.txt.gz"


def magma_file(trait: str) -> Path:
    return next(MAGMA.glob(f"{trait}.*"))


def magnum_scores(trait: str) -> Path:
    """The file that Magnum was given: MAGMA's scores by symbol."""
    (path,) = MAGNUM.glob(f"{trait}.scores.tsv.gz")
    return path
