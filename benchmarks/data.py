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
CHAINS = DATA / "annotations" / "chains"
HG38_TO_HG19 = CHAINS / "hg38ToHg19.over.chain.gz"
FORMATS, GWAS, LD = DATA / "formats", DATA / "gwas", DATA / "ld"
ATRIAL_FIBRILLATION = GWAS / "chr21_22" / "noEAF_noMAF.txt.gz"
DENSE = LD / "1000g_eur_dense"
DENSE_22 = DENSE / "EUR.chr22"
REACTOME = DATA / "genes" / "ReactomePathways.gmt.gz"
DBSUPER = DATA / "annotations" / "dbSUPER_SuperEnhancers_hg19.tsv.gz"
PASCALX = SHARED / "reference" / "gene_scores" / "pascalx_sum_af_chr22.tsv"


def network_file(tissue: str) -> Path:
    return NETWORKS / f"{tissue}.txt.gz"


def magma_file(trait: str) -> Path:
    return next(MAGMA.glob(f"{trait}.*"))


def magnum_scores(trait: str) -> Path:
    """The file that Magnum was given: MAGMA's scores by symbol."""
    (path,) = MAGNUM.glob(f"{trait}.scores.tsv.gz")
    return path


def load_links_and_height(kb):
    """Beside the 32 networks: JEME's links, and a fine-mapped study of chromosome 22."""
    for cells, tissue in [("gm12878", "12_lymphocytes_of_b_lineage"), ("liver", "liver")]:
        kb.load_links(next(JEME.glob(f"{cells}.*")), build="hg19", tissue=tissue)
    kb.load_panel(DENSE, build="hg19")
    kb.load_gwas(GWAS / "chr21_22" / "ukb_height_chr22.fastGWA.gz", trait="height", build="hg19")
    kb.finemap("height")
