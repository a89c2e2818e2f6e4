"""The declarations, from which constraints, ownership checks and the schema page follow."""

import re
from dataclasses import dataclass

from cisgraph.errors import GraphError

FORMAT_VERSION = 1
OWNER = "cisgraph"
READY, LOADING, REMOVING = "ready", "loading", "removing"
# What a tissue can have. Each is written whole, and apart from the others.
NETWORK_PART, CIRCUIT_PART, LINKS_PART = PARTS = "network", "circuit", "links"
# Why a tissue has members.
CLUSTER, PUBLISHED, CUSTOM = "cluster", "published", "custom"


@dataclass(frozen=True)
class Property:
    name: str
    type: str
    meaning: str


@dataclass(frozen=True)
class Node:
    """The first `key_size` properties are unique together."""

    label: str
    meaning: str
    properties: tuple[Property, ...]
    key_size: int = 1

    @property
    def keys(self) -> list[str]:
        return [item.name for item in self.properties[: self.key_size]]

    @property
    def constraint(self) -> str:
        return (
            f"CREATE CONSTRAINT cisgraph_{self.label.lower()}_{'_'.join(self.keys)} IF NOT EXISTS "
            f"FOR (node:{self.label}) "
            f"REQUIRE ({', '.join(f'node.{key}' for key in self.keys)}) IS UNIQUE"
        )


@dataclass(frozen=True)
class Relationship:
    """A type that ends in an underscore is completed by a tissue's suffix."""

    type: str
    start: Node
    end: Node
    meaning: str
    properties: tuple[Property, ...]

    def of(self, suffix: str) -> str:
        """One tissue's type: the only text that is ever put into a statement, so it is checked."""
        if not re.fullmatch(r"[A-Z0-9_]+", suffix):
            raise GraphError(f"the stored tissue suffix {suffix!r} is not one that cisgraph makes")
        return self.type + suffix


MADE_BY = Property("made_by", "string", f"`{OWNER}`, on every node that cisgraph made")
_RUN = Property("run", "string", "`id` of the Run that wrote it")
_CHECKSUM = Property("checksum", "string", "SHA-256 of the content, whatever file it came from")
_SYMBOL = Property("symbol", "string", "as in the gene coordinates file, else approved or as given")
_GIVEN = Property("given_names", "list of strings", "other names that network files used for it")
_WEIGHT = Property("weight", "float", "as in the file; 1 in an unweighted network")
_PLACE = (
    Property("chromosome", "string", "`1` to `22`, `X`, `Y` or `MT`; absent if not known"),
    Property("start", "integer", "0-based, as in BED"),
    Property("end", "integer", "exclusive, as in BED"),
    Property("strand", "string", "`+` or `-`; absent if not known"),
)
_IN_CIRCUIT = (
    Property("id", "string", "as in the file, or else its place"),
    Property("circuit", "string", "`id` of its Circuit"),
)

GENE = Node(
    "Gene",
    "A gene of the coordinates file, a network or a set of scores.",
    (
        _SYMBOL,
        *_PLACE,
        Property("approved_symbol", "string", "from the table of names"),
        Property("entrez_id", "string", "from the table of names or the coordinates file"),
        Property("ensembl_id", "string", "likewise, without a version"),
        _GIVEN,
    ),
)
TF = Node(
    "TF",
    "A regulator in some tissue. A TF that is a gene is one node with both labels; a motif "
    "family such as `AP1` has only this one.",
    (_SYMBOL, _GIVEN),
)
CIRCUIT = Node(
    "Circuit",
    "A set of elements and isoforms that tissues share, or the enhancers of ready-made links. "
    "It is deleted with the last tissue that names it.",
    (
        Property("id", "string", "random"),
        Property("build", "string", "of its places; absent if they are not known"),
        Property("pending", "string", "during its load: a key of the home that writes it"),
        _CHECKSUM,
        _RUN,
    ),
)
ELEMENT = Node("Element", "Each promoter and enhancer has this label too.", _PLACE, key_size=0)
PROMOTER = Node("Promoter", "A peak, such as CAGE's. It is an Element.", _IN_CIRCUIT, key_size=2)
ENHANCER = Node("Enhancer", "A distal element. It is an Element.", _IN_CIRCUIT, key_size=2)
ISOFORM = Node(
    "Isoform", "A transcript. Its place is its first base.", (*_IN_CIRCUIT, *_PLACE), key_size=2
)
TISSUE = Node(
    "Tissue",
    "A network, a tissue's or one of another type, with any circuit and links behind it.",
    (
        Property("name", "string", "as given"),
        Property("suffix", "string", "the name in capitals, digits and underscores, made unique"),
        Property("relationship_type", "string", "the type of its network's edges"),
        Property("directed", "boolean", "whether edges run from a TF to its target"),
        Property("edges", "integer", "number of edges; 0 if it has only links"),
        Property("type", "string", "as given, else `regulatory` or, undirected, `interaction`"),
        Property("circuit", "string", "`id` of the Circuit that its network comes from"),
        Property("links", "string", "`id` of the Circuit with the enhancers of its links"),
        Property(
            "merged",
            "string",
            f"if it has members: `{CLUSTER}`, `{CUSTOM}` (by `circuits merge`), or `{PUBLISHED}` "
            "(a cluster whose network was loaded)",
        ),
        Property("stale", "boolean", "whether a member has changed or gone since it was merged"),
        Property("term", "string", "a cluster's most enriched ontology term"),
        Property("state", "string", f"`{READY}`; while `{LOADING}` or `{REMOVING}` it is partial"),
        Property("pending", "string", "while loading: the saved tables in the home"),
        Property("rewriting", "list of strings", "while partial: `network`, `circuit`, `links`"),
        Property("checksum", "string", "SHA-256 of the network, whatever file it came from"),
        Property("circuit_checksum", "string", "likewise, of its part of the circuit"),
        Property("links_checksum", "string", "likewise, of its links"),
        _RUN,
    ),
)
TRAIT = Node(
    "Trait",
    "A trait, with one current GWAS, one current set of gene scores, or both.",
    (
        Property("name", "string", "as given"),
        Property("genes", "integer", "number of scored genes"),
        Property("checksum", "string", "SHA-256 of the gene scores; absent if there are none"),
        Property("run", "string", "`id` of the Run that wrote the gene scores"),
        Property("statistic", "string", "`sum` or `max`; absent for scores from a file"),
        Property("panel", "string", "`name` of the Panel that the genes were scored with"),
        Property("stale", "boolean", "whether the GWAS, panel or genes have changed since"),
        Property("gwas", "string", "SHA-256 of the statistics, which are a table in the home"),
        Property("gwas_run", "string", "`id` of the Run that loaded them"),
        Property("variants", "integer", "their number"),
        Property("build", "string", "of their places; absent if they have only rsIDs"),
        Property("signed", "boolean", "whether they have directions of effect"),
        Property("inflation", "float", "their median chi-square over that of the null"),
    ),
)
PANEL = Node(
    "Panel",
    "Reference genotypes. PLINK's files stay where they are, and the home has a list of them.",
    (
        Property("name", "string", "as given"),
        Property("build", "string", "after any lifting"),
        Property("variants", "integer", "their number"),
        Property("samples", "integer", "the number chosen"),
        Property("folder", "string", "the name of its folder in the home"),
        Property("checksum", "string", "SHA-256 of its files, samples and build"),
        _RUN,
    ),
)
GENE_SET = Node(
    "GeneSet",
    "A pathway that has been scored for some trait.",
    (Property("name", "string", "as in the GMT file"),),
)
GENE_TABLE = Node(
    "GeneTable",
    "The gene coordinates and names in use. There is at most one.",
    (
        Property("name", "string", "`current`"),
        Property("build", "string", "`hg18`, `hg19` or `hg38`"),
        Property("genes", "integer", "number of genes with coordinates"),
        Property("names", "bytes", "gzipped JSON that leads other names and ids to symbols"),
        _CHECKSUM,
        _RUN,
    ),
)
RUN = Node(
    "Run",
    "A load or an analysis that changed the graph.",
    (
        Property("id", "string", "time and a random part"),
        Property("command", "string", "such as `load network`"),
        Property("parameters", "string", "JSON: every option, defaults included"),
        Property("seed", "integer", "absent where nothing is random"),
        Property("version", "string", "of cisgraph"),
        Property("inputs", "string", "JSON: the SHA-256 of each file or stored input"),
        Property("started", "string", "ISO 8601, in UTC"),
    ),
)
MARKER = Node(
    "Cisgraph",
    "Marks the database as a cisgraph graph. There is one.",
    (
        Property("name", "string", "`graph`"),
        Property("format", "integer", "the format version"),
        Property("id", "string", "random; tells this graph from others that share a home"),
    ),
)

REGULATES = Relationship(
    "REGULATES_IN_", TF, GENE, "An edge of a tissue's regulatory network.", (_WEIGHT,)
)
INTERACTS = Relationship(
    "INTERACTS_IN_",
    GENE,
    GENE,
    "An edge of an undirected network. Each pair is stored once: match it without an arrow.",
    (_WEIGHT,),
)
BINDS = Relationship(
    "BINDS",
    TF,
    ELEMENT,
    "A motif of the TF lies at the element. It is the same in every tissue.",
    (Property("confidence", "float", "of its best instance, up to 1"),),
)
INITIATES = Relationship("INITIATES", PROMOTER, ISOFORM, "It lies at the isoform's start.", ())
ISOFORM_OF = Relationship("ISOFORM_OF", ISOFORM, GENE, "Each isoform has one gene.", ())
ENHANCES = Relationship(
    "ENHANCES_IN_",
    ENHANCER,
    ISOFORM,
    "An enhancer's link in a tissue's circuit.",
    (Property("weight", "float", "d * sqrt(x * y) in the tissue's best sample"),),
)
ENHANCES_GENE = Relationship(
    ENHANCES.type,
    ENHANCER,
    GENE,
    "A ready-made link.",
    (Property("weight", "float", "its score in the file, or 1"),),
)
ACTIVE_IN = Relationship(
    "ACTIVE_IN",
    ELEMENT,
    TISSUE,
    "The element is expressed in the tissue, or has a ready-made link there.",
    (Property("activity", "float", "in the tissue's best sample, up to 1; absent for links"),),
)
MEMBER_OF = Relationship("MEMBER_OF", TISSUE, TISSUE, "A part of a merged network.", ())
SCORED_FOR = Relationship(
    "SCORED_FOR",
    GENE,
    TRAIT,
    "A gene's association with a trait.",
    (
        Property("p", "float", "0 where it is too small for a float"),
        Property("neg_log10_p", "float", "-log10 p, which has no such floor"),
        Property("given_name", "string", "the gene's name in the file"),
        Property("n_snps", "integer", "the SNPs in its window; absent for scores from a file"),
        Property("relative_se", "float", "for the max statistic: the sampling error of p, over p"),
    ),
)
ENRICHED_FOR = Relationship(
    "ENRICHED_FOR",
    GENE_SET,
    TRAIT,
    "A pathway's score, significant or not. It goes when the gene scores are replaced.",
    (
        Property("genes", "integer", "its scored genes"),
        Property("units", "integer", "their number after neighbours are fused"),
        Property("chi2", "float", "the sum over the units"),
        Property("p", "float", "0 where it is too small for a float"),
        Property("neg_log10_p", "float", "-log10 p"),
        Property("q", "float", "Benjamini-Hochberg, over the trait's pathways"),
    ),
)
CONNECTED_IN = Relationship(
    "CONNECTED_IN",
    TRAIT,
    TISSUE,
    "The trait's current connectivity result. Every tested tissue has one, significant or not.",
    (
        Property("genes", "integer", "number of genes ranked"),
        Property("auc", "float", "mean log2 enrichment over the whole curve"),
        Property("z", "float", "`auc` in standard deviations of the null"),
        Property("p", "float", "one-sided"),
        Property("q", "float", "Benjamini-Hochberg, over the trait's tissues in that run"),
        *(
            Property(f"{name}_top", "float", f"`{name}` for the first quarter of the curve")
            for name in ("auc", "z", "p", "q")
        ),
        Property("draws", "integer", "number of null draws"),
        Property("stage", "integer", "in a two-stage search: 1 for a cluster, 2 for a member"),
        Property("stale", "boolean", "whether its scores, network or genes have since changed"),
        _RUN,
    ),
)

CIRCUIT_NODES = (ELEMENT, PROMOTER, ENHANCER, ISOFORM)
NODES = (GENE, TF, *CIRCUIT_NODES, CIRCUIT, TISSUE, TRAIT, PANEL, GENE_SET, GENE_TABLE, RUN, MARKER)
RELATIONSHIPS = (
    *(REGULATES, INTERACTS, BINDS, INITIATES, ISOFORM_OF, ENHANCES, ENHANCES_GENE),
    *(ACTIVE_IN, MEMBER_OF, SCORED_FOR, ENRICHED_FOR, CONNECTED_IN),
)
NETWORK_RELATIONSHIPS = (REGULATES, INTERACTS)


def network_type(suffix: str, *, directed: bool) -> str:
    return (REGULATES if directed else INTERACTS).of(suffix)


def check_format(stored: object, holder: str) -> None:
    if not isinstance(stored, int) or stored > FORMAT_VERSION:
        raise GraphError(
            f"{holder} has format version {stored}, and this cisgraph knows versions up to "
            f"{FORMAT_VERSION}; upgrade to a newer cisgraph"
        )
