"""The formats of summary statistics. Headings stand as keys: in lower case, without punctuation.

The same heading means the effect allele in one program and the other allele in the next, so
alleles such as `A1` and `ALT` are trusted only in a format that is recognised as a whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cisgraph.loader.files.p_values import NEG_LOG10_KEYS

# For each role, the headings that have it in any format, the preferred first.
HEADINGS = {
    "chromosome": "chromosome chr chrom chromosomename chrname chrid seqnames",
    "position": "basepairlocation position pos bp basepair bppos chrposition physpos",
    "id": "rsid rsids rs rsnumber rsn snp snpid snpname markername marker markerid id variantid "
    "variant uniqid chrpos cptid pid name",
    "effect_allele": "effectallele ea testedallele codedallele",
    "other_allele": "otherallele nea noneffectallele oa noncodedallele",
    "beta": "beta effect b effectsize effectweight logodds logor lnor es estimate",
    "odds_ratio": "oddsratio or",
    "se": "standarderror se stderr sebeta logorse betase stderror",
    "z": "z zscore zstat ez",
    "p": "pvalue p pval pvalues pvals frequentistaddpvalue pwald",
    "neg_log10_p": " ".join(NEG_LOG10_KEYS),
    "frequency": "effectallelefrequency eaf effectallelefreq codedallelefrequency freq1 a1freq af1 "
    "freqa1 freq frq af",
    "n": "n samplesize totalsamplesize ntotal totaln nsamples obsct ss",
    "n_eff": "neff neffective effectiven",
    "cases": "ncases ncase ncas nca casen",
    "controls": "ncontrols ncontrol ncon nco controln",
    "info": "info imputationinfo impinfo si",
    "test": "test",
    "r2pred": "r2pred",
    "r2_held_out": "r2heldout",
    "clump_size": "clumpsize",
}
# In a format that is not recognised, these name the two alleles and leave their roles open.
ALLELE_PAIRS = (
    *(("a1", "a2"), ("allele1", "allele2"), ("a1", "a0"), ("allele1", "allele0")),
    *(("alt", "ref"), ("altallele", "refallele"), ("allelea", "alleleb")),
)
# A row's alleles come from its id, as in `1:1000:REF:ALT`.
FROM_ID = "(id)"


@dataclass(frozen=True)
class Format:
    """A header with all of `needs`, and none of `lacks`, has this format. `*` is any text.

    `alleles` are the effect allele and the other; of two others, a row's is the one that differs
    from its effect allele. `columns` take the place of the usual headings.
    """

    name: str
    needs: str
    alleles: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    lacks: str = ""
    build: str | None = None
    forward_strand: bool = False
    log_scale: str = "neg-log10"
    twenty_five: str = "X"


_HARMONISED = {
    **{"chromosome": "hmchrom", "position": "hmpos", "id": "hmrsid", "beta": "hmbeta", "z": ""},
    **{"odds_ratio": "hmoddsratio", "frequency": "hmeffectallelefrequency"},
}
_PAN_UKB = {
    **{"beta": "betameta beta*", "se": "semeta se*", "p": "", "frequency": "afmeta"},
    "neg_log10_p": "neglog10pvalmeta neglog10pval*",
}
_BOLT = {"p": "pboltlmm pboltlmminf plinreg"}
_CATALOG = "chromosome basepairlocation effectallele otherallele"

FORMATS = (
    Format(
        "GWAS Catalog, older harmonised",
        "hmeffectallele hmotherallele",
        "hmeffectallele hmotherallele",
        _HARMONISED,
        build="hg38",
        forward_strand=True,
        twenty_five="MT",
    ),
    Format(
        "GWAS Catalog, harmonised",
        f"{_CATALOG} hmcoordinateconversion",
        build="hg38",
        forward_strand=True,
        twenty_five="MT",
    ),
    Format("GWAS-SSF", _CATALOG, twenty_five="MT"),
    Format("GWAS-VCF", "chrom pos ref alt es lp", "alt ref", forward_strand=True),
    Format(
        "PLINK 2",
        "id ref alt* a1 obsct",
        "a1 ref alt*",
        {"z": "zstat tstat zorfstat torfstat"},
    ),
    Format("PLINK 1", "snp a1 test nmiss stat", "a1 a2", {"z": "stat", "n": "nmiss"}),
    Format("PLINK 1 --assoc", "snp a1 fa fu a2 or", "a1 a2", {"frequency": "fu"}),
    Format("SAIGE", "allele1 allele2 afallele2", "allele2 allele1", {"frequency": "afallele2"}),
    Format("BOLT-LMM", "allele1 allele0 a1freq fmiss", "allele1 allele0", _BOLT),
    Format("REGENIE", "genpos allele0 allele1 log10p", "allele1 allele0", {"position": "genpos"}),
    Format("METAL", "allele1 allele2 effect stderr", "allele1 allele2", log_scale="log10"),
    Format(
        "METAL",
        "allele1 allele2 weight zscore",
        "allele1 allele2",
        {"n": "n weight"},
        log_scale="log10",
    ),
    Format("fastGWA", "snp pos a1 a2 n af1 beta", "a1 a2"),
    Format(
        "FinnGen",
        "ref alt mlogp sebeta afalt",
        "alt ref",
        {"frequency": "afalt"},
        build="hg38",
        forward_strand=True,
    ),
    Format("Pan-UKB", "ref alt neglog10pval*", "alt ref", _PAN_UKB, forward_strand=True),
    Format(
        "Neale lab",
        "variant minorallele ytx beta",
        FROM_ID,
        {"n": "ncompletesamples"},
        build="hg19",
        forward_strand=True,
    ),
    Format("daner", "a1 a2 frqa* frqu*", "a1 a2", {"frequency": "frqu*"}),
    Format("PGC", "snpid a1 a2 or ngt", "a1 a2"),
    Format("SSGAC", "markername a1 a2 eaf beta pval", "a1 a2"),
    Format("CHIC", "a1 a2 effecta1", "a1 a2", {"beta": "effecta1"}),
    Format("GIANT or COJO", "snp a1 a2 b se p n", "a1 a2", lacks="chr* pos* bp*"),
    Format("LDSC", "a1 a2 z", "a1 a2", lacks="chr* pos* bp*"),
    Format("topr", "chrom pos id ref alt p or af", "alt ref"),
)
UNKNOWN = Format("a table", "")
