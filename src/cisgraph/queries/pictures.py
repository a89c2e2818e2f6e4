"""Statements that return paths, for Neo4j Browser to draw. Each is small enough to read."""

REGULATORS = """
    MATCH path = ()-[edge:<NETWORK>]-(:Gene {symbol: $gene})
    RETURN path ORDER BY edge.weight DESC LIMIT 8
"""

ACROSS_TISSUES = """
    MATCH path = ()-[edge:<NETWORKS>]->(:Gene {symbol: $gene})
    WITH type(edge) AS tissue, path ORDER BY edge.weight DESC
    WITH tissue, collect(path)[..4] AS strongest
    RETURN strongest
"""

TISSUES = """
    MATCH path = (:Trait {name: $trait})-[result:CONNECTED_IN]->(:Tissue)
    RETURN path ORDER BY result.z DESC LIMIT 6
"""

VARIANT = """
    MATCH mapped = (:Trait {name: $trait})<-[:FINE_MAPPED_FOR]-(:Variant {name: $variant})
        -[:LIES_IN]->(element)-[:ACTIVE_IN]->(:Tissue {name: $tissue})
    RETURN mapped, COLLECT {
        MATCH path = ()-[binds:BINDS]->(element)
        RETURN path ORDER BY binds.confidence DESC LIMIT 3
    } AS tfs, COLLECT {
        MATCH path = (element)-[tie:INITIATES|<ENHANCES>]->()-[:ISOFORM_OF*0..1]->(gene:Gene)
        WITH * ORDER BY tie.weight DESC
        WITH gene, collect(path)[0] AS best, max(tie.weight) AS weight
        RETURN best ORDER BY weight DESC LIMIT 2
    } AS genes
    LIMIT 1
"""

# What those are first shown for.
BEST_VARIANT = """
    MATCH (trait:Trait)<-[mapped:FINE_MAPPED_FOR]-(variant)-[:LIES_IN]->(element)
        -[:ACTIVE_IN]->(tissue:Tissue {state: 'ready'})
    WHERE NOT trait.finemap_stale
    OPTIONAL MATCH (trait)-[result:CONNECTED_IN]->(tissue)
    RETURN trait.name AS trait, variant.name AS variant, tissue.name AS tissue
    ORDER BY element:Enhancer DESC, round(mapped.pip, 1) DESC, coalesce(result.z, 0) DESC,
             mapped.pip DESC, variant, tissue
    LIMIT 1
"""
BEST_RESULT = """
    MATCH (trait:Trait)-[result:CONNECTED_IN]->(tissue:Tissue {state: 'ready'})
    RETURN trait.name AS trait, tissue.name AS tissue ORDER BY result.z DESC LIMIT 1
"""
SOME_EDGE = """
    MATCH (tf)-[edge:<NETWORK>]->(gene) WITH * LIMIT 2000
    RETURN tf.symbol AS tf, gene.symbol AS gene ORDER BY edge.weight DESC LIMIT 1
"""
