"""The Cypher of the named queries.

`<NETWORK>`, `<NETWORKS>` and `<ENHANCES>` stand for tissues' relationship types. Those cannot be
parameters, since Neo4j would then read the edges of every tissue and filter them.
"""

PARTS = {
    # From `element`: each `tissue` where it is `active`, with each `gene` and `link` there.
    "links": """
        WITH *, COLLECT {
            MATCH (element)-[tie:INITIATES|<ENHANCES>]->()-[:ISOFORM_OF*0..1]->(gene:Gene)
            WITH type(tie) AS type, gene, max(tie.weight) AS weight
            RETURN {type: type, gene: gene, weight: weight}
        } AS ties
        OPTIONAL MATCH (element)-[active:ACTIVE_IN]->(tissue) WHERE tissue.name IN $tissues
        WITH *, [tie IN ties WHERE tie.type IN ['INITIATES', 'ENHANCES_IN_' + tissue.suffix]] AS own
        UNWIND CASE own WHEN [] THEN [null] ELSE own END AS tie
        WITH *, tie.gene AS gene,
             CASE WHEN tie IS NOT NULL THEN coalesce(tie.weight, active.activity) END AS link
    """,
    # The body of a subquery on `element`, `tissue` and `gene`.
    "tfs": """
        MATCH (tf)-[binds:BINDS]->(element)
        RETURN tf, binds.confidence AS strength, 'motif' AS evidence
        UNION ALL
        WITH * WHERE NOT EXISTS { ()-[:BINDS]->(element) }
        MATCH (gene)<-[edge:<NETWORKS>]-(tf) WHERE type(edge) = tissue.relationship_type
        RETURN tf, edge.weight AS strength, 'regulates the gene' AS evidence
        ORDER BY abs(strength) DESC, tf.symbol LIMIT $regulators
    """,
    "kind": "CASE WHEN element:Enhancer THEN 'enhancer' ELSE 'promoter' END",
}

# `<GIVEN>` and `<FOUND>` are `gene` and `tf`, in either order.
ROUTES = """
    MATCH (<GIVEN>:<LABEL> {symbol: $symbol})
    WITH *, COLLECT { MATCH (tissue:Tissue) WHERE tissue.name IN $tissues RETURN tissue } AS tissues
    CALL (<GIVEN>, tissues) {
        MATCH (tf)-[edge:<NETWORK>]->(gene)
        RETURN <FOUND>, edge.weight AS weight, null AS promoter, null AS enhancer
        UNION ALL
        WITH * WHERE tissues <> []
        MATCH (tf)-[:BINDS]->(element)-[:INITIATES]->()-[:ISOFORM_OF]->(gene)
        WHERE EXISTS { (element)-[:ACTIVE_IN]->(tissue) WHERE tissue IN tissues }
        RETURN DISTINCT <FOUND>, null AS weight, element.id AS promoter, null AS enhancer
        UNION ALL
        WITH * WHERE tissues <> []
        MATCH (tf)-[:BINDS]->(element)-[:<ENHANCES>]->()-[:ISOFORM_OF]->(gene)
        RETURN DISTINCT <FOUND>, null AS weight, null AS promoter, element.id AS enhancer
    }
    WITH * ORDER BY promoter, enhancer
    WITH <FOUND>, max(weight) AS weight,
         collect(promoter) AS promoters, collect(enhancer) AS enhancers
    WHERE abs(weight) >= $min_weight
    RETURN <FOUND>.symbol AS <FOUND>, weight, promoters, enhancers
    ORDER BY abs(weight) DESC, <FOUND>
"""

NEIGHBOURHOOD = """
    MATCH (seed:Gene|TF) WHERE seed.symbol IN $genes
    MATCH (seed)-[walk:<NETWORK>*0..<INNER_STEPS>]-(inner)
    WHERE all(step IN walk WHERE abs(step.weight) >= $min_weight)
    WITH inner, min(size(walk)) AS steps
    MATCH (inner)-[edge:<NETWORK>]-() WHERE abs(edge.weight) >= $min_weight
    WITH edge, min(steps) + 1 AS depth
    RETURN startNode(edge).symbol AS source, endNode(edge).symbol AS target,
           edge.weight AS weight, depth
    ORDER BY depth, abs(weight) DESC, source, target
"""

PATHS = """
    MATCH (a:Gene|TF {symbol: $gene}), (b:Gene|TF {symbol: $other})
    CALL (a, b) {
        MATCH path = (a)-[:<NETWORK>]-<ARROW>(b)
        RETURN path
        UNION ALL
        MATCH path = (a)-[:<NETWORK>]-<ARROW>(x)-[:<NETWORK>]-<ARROW>(b) USING JOIN ON x
        WHERE $steps >= 2 AND x <> a AND x <> b
        RETURN path
        UNION ALL
        MATCH path = (a)-[first:<NETWORK>]-<ARROW>(x)-[:<NETWORK>]-<ARROW>(y)
            -[:<NETWORK>]-<ARROW>(b) USING JOIN ON y
        WHERE $steps >= 3 AND abs(first.weight) >= $min_weight
          AND x <> a AND x <> b AND y <> a AND y <> b AND x <> y
        RETURN path
    }
    WITH nodes(path) AS genes, relationships(path) AS edges
    WHERE all(edge IN edges WHERE abs(edge.weight) >= $min_weight)
    WITH genes, edges, reduce(product = 1.0, edge IN edges | product * abs(edge.weight)) AS strength
    ORDER BY strength DESC, [gene IN genes | gene.symbol] LIMIT $paths
    WITH collect({genes: genes, edges: edges, strength: strength}) AS best
    UNWIND range(1, size(best)) AS rank
    WITH rank, best[rank - 1] AS path
    WITH rank, path, reduce(text = $gene, i IN range(1, size(path.edges)) | text
        + CASE WHEN endNode(path.edges[i - 1]) = path.genes[i] THEN $onward ELSE $backward END
        + path.genes[i].symbol) AS route
    UNWIND range(1, size(path.edges)) AS step
    WITH rank, path, route, step, path.edges[step - 1] AS edge
    RETURN rank, path.strength AS strength, route, step, startNode(edge).symbol AS source,
           endNode(edge).symbol AS target, edge.weight AS weight
    ORDER BY rank, step
"""

ELEMENTS = """
    MATCH (element:Element)
    WHERE element.chromosome = $chromosome AND element.start < $end AND element.end > $start
      AND element.circuit IN $circuits
    <LINKS>
    OPTIONAL CALL (element, tissue, gene) {
        <TFS>
    }
    WITH * ORDER BY abs(strength) DESC, tf.symbol
    WITH element, tissue, active, gene, link, evidence, collect(tf.symbol) AS tfs
    RETURN element.id AS element, <KIND> AS kind,
           element.chromosome AS chromosome, element.start AS start, element.end AS end,
           tissue.name AS tissue, active.activity AS activity, gene.symbol AS gene, link,
           tfs, evidence
    ORDER BY start, element, tissue, coalesce(link, 0) DESC, gene
"""

VARIANTS = """
    MATCH (:Trait {name: $trait})-[:HAS_LOCUS]->(locus)-[held:HAS_VARIANT]->(variant)
    WHERE held.credible_set > 0 AND held.pip >= $min_pip
    MATCH (variant)-[:LIES_IN]->(element)
    <LINKS>
    WHERE tissue IS NOT NULL
    OPTIONAL CALL (element, tissue, gene) {
        <TFS>
    }
    RETURN locus.name AS locus, variant.name AS variant, held.pip AS pip, element.id AS element,
           <KIND> AS kind,
           gene.symbol AS gene, link, tf.symbol AS tf, strength, evidence, tissue.name AS tissue
    ORDER BY pip DESC, variant, locus, element, tissue, coalesce(link, 0) DESC, gene,
             abs(strength) DESC, tf
"""

GENES = """
    MATCH (:Trait {name: $trait})-[:HAS_LOCUS]->(locus)
    WHERE locus.finemap_run IS NOT NULL AND ($loci IS NULL OR locus.name IN $loci)
    OPTIONAL MATCH (locus)-[:NEAREST_GENE]->(nearest)
    CALL (locus, nearest) {
        MATCH (locus)-[held:HAS_VARIANT]->()-[:LIES_IN]->(element)
        <LINKS>
        WITH gene, held, max(link) AS link
        RETURN gene, held.pip AS reach, held.pip * link AS share, 0.0 AS within, 1 AS linked
        UNION ALL
        MATCH (locus)-[held:HAS_VARIANT]->()-[:NEAREST_GENE {distance: 0}]->(gene)
        RETURN gene, 0.0 AS reach, 0.0 AS share, held.pip AS within, 0 AS linked
        UNION ALL
        RETURN nearest AS gene, 0.0 AS reach, 0.0 AS share, 0.0 AS within, 0 AS linked
    }
    WITH locus, locus.neg_log10_p AS strongest, nearest, gene, sum(reach) AS pip,
         sum(share) AS weighted, sum(within) AS inside, sum(linked) AS variants
    WHERE gene IS NOT NULL
    RETURN locus.name AS locus, gene.symbol AS gene, pip, weighted, inside, variants,
           nearest.symbol AS nearest
    ORDER BY strongest DESC, locus, round(pip, 9) DESC, weighted DESC, inside DESC, gene
"""

TISSUES = """
    MATCH (trait:Trait {name: $trait}), (tissue:Tissue {state: 'ready'})
    OPTIONAL MATCH (trait)-[wired:CONNECTED_IN]->(tissue)
    OPTIONAL MATCH (tissue)<-[:MEASURED_IN]-(annotation)<-[enriched:ENRICHED_IN]-(trait)
    WITH * ORDER BY enriched.z DESC, annotation.name
    WITH tissue, wired, collect(enriched) AS found
    WHERE wired IS NOT NULL OR found <> []
    RETURN tissue.name AS tissue,
           wired.z AS connectivity_z, wired.p AS connectivity_p, wired.q AS connectivity_q,
           endNode(found[0]).name AS annotation, size(found) AS annotations,
           found[0].z AS enrichment_z, found[0].p AS enrichment_p, found[0].q AS enrichment_q,
           coalesce(wired.stale, false) OR coalesce(found[0].stale, false) AS stale
    ORDER BY connectivity_z IS NULL, connectivity_z DESC, enrichment_z DESC, tissue
"""

# The genes on which `tfs` and `drivers` compute their statistics, with the tissue's matrix.
SCORED_GENES = """
    MATCH (:Trait {name: $trait})<-[score:SCORED_FOR]-(gene)
    WHERE gene.chromosome IS NOT NULL AND EXISTS { (gene)-[:<NETWORK>]-() }
    RETURN gene.symbol AS symbol, gene.chromosome AS chromosome, gene.start AS start,
           gene.end AS end, score.neg_log10_p AS neg_log10_p
    ORDER BY neg_log10_p DESC, symbol
"""

SPECIFIC = """
    MATCH (:Gene|TF {symbol: $gene})-[edge:<NETWORK>|<NETWORKS>]-()
    WITH startNode(edge) AS source, endNode(edge) AS target,
         max(CASE WHEN edge:<NETWORK> THEN edge.weight END) AS weight,
         collect(CASE WHEN NOT edge:<NETWORK> THEN abs(edge.weight) END) AS elsewhere
    WITH *, reduce(total = 0.0, it IN elsewhere | total + it) / $others AS mean_elsewhere
    WHERE abs(weight) >= $fold * mean_elsewhere
    RETURN source.symbol AS source, target.symbol AS target, weight, mean_elsewhere,
           reduce(top = 0.0, it IN elsewhere | CASE WHEN it > top THEN it ELSE top END)
               AS max_elsewhere,
           size(elsewhere) AS other_tissues
    ORDER BY abs(weight) - mean_elsewhere DESC, source, target
"""

DIFFERENCES = """
    MATCH (:Gene|TF {symbol: $gene})-[edge:<NETWORK>|<NETWORKS>]-()
    WITH startNode(edge) AS source, endNode(edge) AS target,
         sum(CASE WHEN edge:<NETWORK> THEN edge.weight ELSE 0.0 END) AS weight,
         sum(CASE WHEN edge:<NETWORKS> THEN edge.weight ELSE 0.0 END) AS other_weight
    WHERE weight <> other_weight
    RETURN source.symbol AS source, target.symbol AS target, weight, other_weight,
           weight - other_weight AS difference
    ORDER BY abs(difference) DESC, source, target
"""

SHARED = """
    MATCH (trait:Trait) WHERE trait.name IN [$trait, $other]
    CALL (trait) {
        MATCH (trait)-[:HAS_LOCUS]->()-[held:HAS_VARIANT]->(variant) WHERE held.credible_set > 0
        WITH variant, max(held.pip) AS pip
        CALL (variant) {
            RETURN ['variant', variant.name, 'credible set'] AS item
            UNION
            MATCH (variant)-[:NEAREST_GENE]->(gene)
            RETURN ['gene', gene.symbol, 'nearest'] AS item
            UNION
            MATCH (variant)-[:LIES_IN]->(element)
            <LINKS>
            WHERE tissue IS NOT NULL
            OPTIONAL CALL (element, tissue, gene) {
                <TFS>
            }
            UNWIND [['element', element.id, 'holds variants'], ['gene', gene.symbol, 'linked'],
                    ['tf', tf.symbol, evidence]] AS item
            RETURN item
        }
        RETURN item, sum(pip) AS value
        UNION ALL
        MATCH (gene)-[score:SCORED_FOR]->(trait) WHERE score.p < 0.05 / trait.genes
        RETURN ['gene', gene.symbol, 'gene score'] AS item, score.neg_log10_p AS value
    }
    WITH item, max(CASE trait.name WHEN $trait THEN value END) AS in_trait,
         max(CASE trait.name WHEN $other THEN value END) AS in_other
    WHERE item[1] IS NOT NULL AND in_trait IS NOT NULL AND in_other IS NOT NULL
    RETURN item[0] AS kind, item[1] AS name, item[2] AS via, in_trait, in_other
    ORDER BY {variant: 1, element: 2, gene: 3, tf: 4}[kind], via, in_trait * in_other DESC, name
"""
