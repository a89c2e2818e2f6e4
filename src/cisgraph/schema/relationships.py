"""The graph's relationships."""

from cisgraph.schema.model import Property, Relationship
from cisgraph.schema.nodes import (
    ANNOTATION,
    CELL_GROUP,
    ELEMENT,
    ENHANCER,
    GENE,
    GENE_SET,
    ISOFORM,
    LOCUS,
    PROMOTER,
    TF,
    TISSUE,
    TRAIT,
    VARIANT,
    WRITTEN_BY,
)

_WEIGHT = Property("weight", "float", "as in the file; 1 in an unweighted network")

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
PATHWAY_SCORED_FOR = Relationship(
    "PATHWAY_SCORED_FOR",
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
        Property("q_all", "float", "Benjamini-Hochberg, over all traits and tissues of that run"),
        Property("draws", "integer", "number of null draws"),
        Property("cut", "string", "the tissue's `cut` at the time"),
        Property("stage", "integer", "in a two-stage search: 1 for a cluster, 2 for a member"),
        Property("stale", "boolean", "whether its scores, network or genes have since changed"),
        WRITTEN_BY,
    ),
)

_WEIGHTS = (
    Property("weight", "float", "on the log odds of lying in a risk locus"),
    Property("se", "float", "its standard error, allowing for LD"),
    Property("z", "float", "`weight` over `se`"),
    Property("p", "float", "two-sided"),
    Property("q", "float", "Benjamini-Hochberg, over the model's weights"),
    Property("variants", "integer", "the pruned variants that it covers"),
    Property("stale", "boolean", "as the trait's `enrichment_stale`"),
    WRITTEN_BY,
)
ENRICHED_IN = Relationship(
    "ENRICHED_IN",
    TRAIT,
    ANNOTATION,
    "The ridge model's result. Every estimable annotation has one, significant or not.",
    (
        *_WEIGHTS,
        Property("sparse_weight", "float", "in the sparse model; 0 if its group is not active"),
        Property("sparse_z", "float", "there; absent if its group is not active"),
    ),
)
ENRICHED_IN_GROUP = Relationship(
    ENRICHED_IN.type, TRAIT, CELL_GROUP, "The result of the model of groups.", _WEIGHTS
)
MEASURED_IN = Relationship("MEASURED_IN", ANNOTATION, TISSUE, "The tissue that it is from.", ())
HAS_LOCUS = Relationship("HAS_LOCUS", TRAIT, LOCUS, "Each locus has one trait.", ())
NEAREST_GENE = Relationship(
    "NEAREST_GENE",
    LOCUS,
    GENE,
    "The gene nearest to the lead. It follows the gene coordinates when those change.",
    (Property("distance", "integer", "in bases; 0 inside the gene"),),
)
HAS_VARIANT = Relationship(
    "HAS_VARIANT",
    LOCUS,
    VARIANT,
    "The variant's result at the locus. The home has those of all variants.",
    (
        Property("pip", "float", "the posterior probability that it is causal"),
        Property("pip_flat", "float", "the same without annotations"),
        Property("credible_set", "integer", "its number in the locus; 0 for none"),
        Property("purity", "float", "the least |r| within that set"),
        Property("z", "float", "of `effect_allele`"),
        Property("effect_allele", "string", "the allele that the panel counts"),
        Property("neg_log10_p", "float", "-log10 p"),
    ),
)
FINE_MAPPED_FOR = Relationship(
    "FINE_MAPPED_FOR",
    VARIANT,
    TRAIT,
    "A short cut past the locus.",
    (Property("pip", "float", "the highest, if loci overlap"),),
)
LIES_IN = Relationship("LIES_IN", VARIANT, ELEMENT, "The element holds its position.", ())
HAS_ANNOTATION = Relationship(
    "HAS_ANNOTATION", VARIANT, ANNOTATION, "A loaded annotation of regions or flags covers it.", ()
)
NEAREST_GENE_OF_VARIANT = Relationship(
    NEAREST_GENE.type, VARIANT, GENE, "As for a locus.", NEAREST_GENE.properties
)
SHARES_SIGNAL = Relationship(
    "SHARES_SIGNAL",
    LOCUS,
    LOCUS,
    "A pair of signals of two traits that were fine-mapped together. It is stored once.",
    (
        Property("probability", "float", "that they are one variant"),
        Property("credible_set", "integer", "at the first locus"),
        Property("other_set", "integer", "at the second"),
        Property("lead", "string", "the likeliest variant, if they are one"),
        Property("joint_pip", "float", "its probability then"),
    ),
)
SIMILAR_TO = Relationship(
    "SIMILAR_TO",
    TRAIT,
    TRAIT,
    "From `compare-traits`. Each pair is stored once, and goes when either trait's results do.",
    (
        Property("enrichment", "float", "the correlation of their annotations' z"),
        Property("blocks", "float", "that of their highest PPA in each LD block"),
        WRITTEN_BY,
    ),
)
OVERLAPS_LOCI_OF = Relationship(
    "OVERLAPS_LOCI_OF",
    GENE_SET,
    TRAIT,
    "A set with q < 0.05 among the genes nearest to the trait's leads. It goes with the loci.",
    (
        Property("size", "integer", "its genes in the background"),
        Property("overlap", "integer", "those that are the trait's"),
        Property("expected", "float", "that number by chance"),
        Property("p", "float", "hypergeometric"),
        Property("p_territory", "float", "allowing for how much of the genome is nearest to it"),
        Property("q", "float", "Benjamini-Hochberg, of the larger p"),
        Property("genes", "string", "the symbols, with spaces between them"),
        WRITTEN_BY,
    ),
)

RELATIONSHIPS = (
    *(REGULATES, INTERACTS, BINDS, INITIATES, ISOFORM_OF, ENHANCES, ENHANCES_GENE),
    *(ACTIVE_IN, MEMBER_OF, SCORED_FOR, PATHWAY_SCORED_FOR, CONNECTED_IN),
    *(ENRICHED_IN, ENRICHED_IN_GROUP, MEASURED_IN, HAS_LOCUS, NEAREST_GENE, SIMILAR_TO),
    *(OVERLAPS_LOCI_OF, HAS_VARIANT, FINE_MAPPED_FOR, LIES_IN, HAS_ANNOTATION),
    *(NEAREST_GENE_OF_VARIANT, SHARES_SIGNAL),
)
NETWORK_RELATIONSHIPS = (REGULATES, INTERACTS)


def network_type(suffix: str, *, directed: bool) -> str:
    return (REGULATES if directed else INTERACTS).of(suffix)


def declared_kinds(relationship_type: str) -> list[Relationship]:
    """The declarations that a stored type could follow; none if it is another program's."""
    return [
        kind
        for kind in RELATIONSHIPS
        if relationship_type == kind.type
        or (kind.type.endswith("_") and relationship_type.startswith(kind.type))
    ]
