"""The colour of each kind of node, in Browser and in the report. White text is legible on all."""

KINDS = {
    "variant": "#c2410c",
    "element": "#a16207",
    "promoter": "#4d7c0f",
    "gene": "#1d4ed8",
    "tf": "#7e22ce",
    "tissue": "#0f766e",
    "trait": "#be123c",
    "locus": "#9a3412",
    "isoform": "#64748b",
}
