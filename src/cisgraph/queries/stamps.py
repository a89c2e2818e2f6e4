"""A stamp for each stored input and current result. It changes whenever that thing does."""

STAMPS = """
    CALL () {
        MATCH (n:GeneTable) RETURN 'genes:' AS name, n.checksum AS stamp
        UNION ALL
        MATCH (n:BlockTable) RETURN 'blocks:' AS name, n.folder AS stamp
        UNION ALL
        MATCH (n:Panel) RETURN 'panel:' + n.name AS name, n.checksum AS stamp
        UNION ALL
        MATCH (n:Annotation)
        RETURN 'annotation:' + n.name AS name, n.folder + coalesce(n.group, '') AS stamp
        UNION ALL
        MATCH (n:Tissue {state: 'ready'})
        UNWIND [['tissue', n.checksum + coalesce(n.circuit_checksum, '')],
                ['circuit', n.circuit_checksum], ['links', n.links_checksum]] AS it
        RETURN it[0] + ':' + n.name AS name, it[1] AS stamp
        UNION ALL
        MATCH (n:Trait)
        WITH n, [(n)-[result:CONNECTED_IN]->() | result] AS results
        UNWIND [['gwas', n.gwas, false], ['scores', n.checksum, n.stale],
                ['connectivity', results[0].run, any(it IN results WHERE it.stale)],
                ['enrich', n.enrichment_run, n.enrichment_stale],
                ['loci', n.loci_run, n.loci_stale],
                ['finemap', n.finemap_run, n.finemap_stale]] AS it
        WITH * WHERE NOT coalesce(it[2], false)
        RETURN it[0] + ':' + n.name AS name, it[1] AS stamp
    }
    WITH * WHERE stamp IS NOT NULL
    RETURN name, stamp
"""
