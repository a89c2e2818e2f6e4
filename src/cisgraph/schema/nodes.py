"""The graph's nodes."""

from collections.abc import Collection

from cisgraph.schema.model import (
    CLUSTER,
    CUSTOM,
    LOADING,
    OWNER,
    PUBLISHED,
    READY,
    REMOVING,
    Node,
    Property,
)

MADE_BY = Property("made_by", "string", f"`{OWNER}`, on every node that cisgraph made")
WRITTEN_BY = Property("run", "string", "`id` of the Run that wrote it")
_CHECKSUM = Property("checksum", "string", "SHA-256 of the content, whatever file it came from")
_SYMBOL = Property("symbol", "string", "as in the gene coordinates file, else approved or as given")
_GIVEN = Property("given_names", "list of strings", "other names that network files used for it")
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
        WRITTEN_BY,
    ),
)
ELEMENT = Node(
    "Element",
    "Each promoter and enhancer has this label too.",
    _PLACE,
    key_size=0,
    indexed=("chromosome", "start", "end"),
)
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
        Property("cut", "string", "which edges were kept, if `--top-edges` dropped any"),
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
        WRITTEN_BY,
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
        Property("enrichment", "string", "SHA-256 of its current weights of annotations"),
        Property("enrichment_run", "string", "`id` of the Run of its current enrichments"),
        Property("enrichment_stale", "boolean", "whether an input of that run has changed"),
        Property("signal", "boolean", "whether that run found p-values beyond chance"),
        Property("loci_run", "string", "`id` of the Run of its current loci"),
        Property("loci_stale", "boolean", "whether an input of that run has changed"),
        Property("finemap_run", "string", "`id` of the Run of its current fine-mapping"),
        Property("finemap_stale", "boolean", "whether an input of that run has changed"),
        Property("cluster", "string", "from the last `compare-traits`"),
        Property("pli_mean", "float", "of the genes nearest its leads, from `gene-sets`"),
        Property("pli_p", "float", "its p against genes drawn by their territory"),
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
        WRITTEN_BY,
    ),
)
GENE_SET = Node(
    "GeneSet",
    "A pathway or other set with a result for some trait.",
    (Property("name", "string", "as in the GMT file"),),
)
ANNOTATION = Node(
    "Annotation",
    "Regions or values of variants, which are tables in the home; or a tissue's elements.",
    (
        Property("name", "string", "of its file, column or cell type; or like `liver enhancers`"),
        Property("group", "string", "`baseline`, or a group of cell types; absent for none"),
        Property("kind", "string", "`regions`, `variants` or `elements`"),
        Property("size", "integer", "the bases of its regions, or the variants of its table"),
        Property("build", "string", "after any lifting"),
        Property("folder", "string", "SHA-256 of its content, and its folder in the home"),
        Property("table", "string", "likewise, of the variants that its values belong to"),
        WRITTEN_BY,
    ),
)
CELL_GROUP = Node(
    "CellGroup",
    "The union of the annotations of one `group`, once it has a result.",
    (Property("name", "string", "the `group`"),),
)
BLOCK_TABLE = Node(
    "BlockTable",
    "The LD blocks in use, which are a table in the home. There is at most one.",
    (
        Property("name", "string", "`current`"),
        Property("blocks", "integer", "their number"),
        Property("build", "string", "of their places"),
        Property("folder", "string", "SHA-256 of them, and their folder in the home"),
        WRITTEN_BY,
    ),
)
LOCUS = Node(
    "Locus",
    "A trait's risk locus from `loci`, a region that was fine-mapped for it, or both.",
    (
        Property("name", "string", "its place, like `chr1:100-200`"),
        Property("trait", "string", "`name` of its Trait"),
        *_PLACE[:3],
        Property("lead", "string", "the variant with the highest PPA, or else the least p"),
        Property("position", "integer", "of that variant, counted from 1"),
        Property("neg_log10_p", "float", "of that variant"),
        Property("ppa", "float", "its posterior probability of association; only from `loci`"),
        Property("leads", "integer", "the variants that pass the thresholds"),
        Property("block", "string", "the LD block of the lead; absent if none is known"),
        WRITTEN_BY,
        Property("finemap_run", "string", "`id` of the Run that fine-mapped it; then also:"),
        Property("variants", "integer", "the variants used"),
        Property("sets", "integer", "its credible sets"),
        Property("noise", "float", "the variance of z that LD cannot explain; 0 if they agree"),
        Property("flipped", "string", "variants whose sign was turned, with spaces between them"),
        Property("outliers", "string", "those left out for contradicting their neighbours"),
        Property("missing", "string", "strong variants that could not be used"),
    ),
    key_size=2,
)
VARIANT = Node(
    "Variant",
    "A variant in a credible set, or with a PIP of 0.01 or more, for some trait.",
    (
        Property("id", "string", "its place and sorted alleles, like `1:1000:A:G`"),
        Property("name", "string", "its rsID, or else the `id`"),
        _PLACE[0],
        Property("position", "integer", "counted from 1"),
    ),
    indexed=("name",),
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
        WRITTEN_BY,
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
        Property("indexed", "boolean", "true once the constraints and indexes exist"),
        Property("linked", "string", "a key of all that the variants were last tied to"),
    ),
)

CIRCUIT_NODES = (ELEMENT, PROMOTER, ENHANCER, ISOFORM)
NODES = (
    *(GENE, TF, *CIRCUIT_NODES, CIRCUIT, TISSUE, TRAIT, PANEL, GENE_SET, ANNOTATION, CELL_GROUP),
    *(LOCUS, VARIANT, GENE_TABLE, BLOCK_TABLE, RUN, MARKER),
)


def declared_properties(labels: Collection[str]) -> list[Property]:
    """Those of a node with these labels; none if one of them is another program's."""
    nodes = [node for node in NODES if node.label in labels]
    own = [it for node in nodes for it in node.properties]
    return [*own, MADE_BY] if nodes and len(nodes) == len(labels) else []
