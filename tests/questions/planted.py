"""A graph small enough to work out every answer by hand.

chr1:  P1 GA ...... E1 E2 ...... GB ...... a link's enhancer ...... GC
"""

TRAIT = 'Crohn\'s <b>"x"</b>'
LOCUS, LINKED = "chr1:0-300000", "chr1:100000-101000"
_FILES = {
    "genes.bed": "chr1 10000 20000 GA\nchr1 50000 60000 GB\nchr1 200000 210000 GC\n"
    "chr2 1000 2000 TF1\nchr2 5000 6000 TF2\n",
    "names.tsv": "hgnc_id symbol prev_symbol entrez_id ensembl_gene_id\n"
    "HGNC:1 GA OLDA 101 ENSG00000000101\n",
    "networks/liver.tsv": "TF1 GA 0.9\nTF2 GA 0.4\nTF1 GB 0.5\nTF2 GC 0.8\nTF1 TF2 0.3\n",
    "networks/brain.tsv": "TF1 GA 0.2\nTF2 GB 0.6\nTF2 GC 0.8\n",
    "networks/skin.tsv": "TF1 GA 0.4\nTF2 GA 0.6\n",
    "links.tsv": f"enhancer gene score\n{LINKED} GB 0.7\n",
    "first.tsv": "gene p\nGA 1e-8\nGB 1e-4\nGC 0.5\n",
    "second.tsv": "gene p\nGA 1e-3\nGB 0.5\nGC 1e-9\n",
}
_REST = """
    MATCH (ga:Gene {symbol: 'GA'}), (gb:Gene {symbol: 'GB'}), (tf1:TF {symbol: 'TF1'}),
          (tf2:TF {symbol: 'TF2'}), (liver:Tissue {name: 'liver'}), (brain:Tissue {name: 'brain'}),
          (t:Trait {name: $trait}), (u:Trait {name: 'GA'})
    SET liver.circuit = 'c', brain.circuit = 'c', t.finemap_run = 'r', u.finemap_run = 'r',
        t.finemap_stale = false, u.finemap_stale = false
    CREATE (:Circuit {id: 'c'}),
        (p1:Element:Promoter {id: 'P1', circuit: 'c', chromosome: '1', start: 9990, end: 10010}),
        (e1:Element:Enhancer {id: 'E1', circuit: 'c', chromosome: '1', start: 30000, end: 30400}),
        (:Element:Enhancer {id: 'E2', circuit: 'c', chromosome: '1', start: 30400, end: 30600}),
        (p1)-[:INITIATES]->(a1:Isoform {id: 'A1', circuit: 'c'})-[:ISOFORM_OF]->(ga),
        (a2:Isoform {id: 'A2', circuit: 'c'})-[:ISOFORM_OF]->(ga),
        (b1:Isoform {id: 'B1', circuit: 'c'})-[:ISOFORM_OF]->(gb),
        (e1)-[:ENHANCES_IN_LIVER {weight: 0.6}]->(a1),
        (e1)-[:ENHANCES_IN_LIVER {weight: 0.2}]->(a2),
        (e1)-[:ENHANCES_IN_LIVER {weight: 0.3}]->(b1),
        (tf1)-[:BINDS {confidence: 0.9}]->(e1), (tf2)-[:BINDS {confidence: 0.5}]->(e1),
        (tf1)-[:BINDS {confidence: 1.0}]->(p1), (e1)-[:ACTIVE_IN {activity: 0.7}]->(liver),
        (p1)-[:ACTIVE_IN {activity: 0.8}]->(liver), (p1)-[:ACTIVE_IN {activity: 0.2}]->(brain),
        (t)-[:CONNECTED_IN {z: 4.0, p: 0.001, q: 0.002, stale: false}]->(liver),
        (t)-[:CONNECTED_IN {z: 1.0, p: 0.2, q: 0.2, stale: true}]->(brain),
        (t)-[:ENRICHED_IN {z: 3.0, p: 0.003, q: 0.01}]->(:Annotation {name: 'strong'})
            -[:MEASURED_IN]->(liver),
        (t)-[:ENRICHED_IN {z: 0.5, p: 0.6, q: 0.6}]->(:Annotation {name: 'weak'})
            -[:MEASURED_IN]->(liver)
    WITH ga, t, u
    UNWIND [[t, [[1, 30400, 0.5, 1], [2, 100500, 0.25, 1],
                 [3, 10000, 0.0625, 0], [4, 55000, 0.125, 1]]],
            [u, [[1, 30400, 0.75, 1], [5, 100900, 0.25, 1]]]] AS own
    WITH ga, own[0] AS trait, own[1] AS variants
    CREATE (trait)-[:HAS_LOCUS]->(l:Locus {name: $locus, trait: trait.name, chromosome: '1',
        start: 0, end: 300000, lead: 'rs1', position: 30400, finemap_run: 'r'})
        -[:NEAREST_GENE]->(ga)
    WITH trait, l, variants UNWIND variants AS it
    MERGE (v:Variant {id: '1:' + it[1], name: 'rs' + it[0], chromosome: '1', position: it[1]})
    CREATE (l)-[:HAS_VARIANT {pip: it[2], credible_set: it[3]}]->(v)
    WITH count(*) AS done MATCH (n) SET n.made_by = 'cisgraph'
"""


def plant(kb, folder):
    """The second trait bears a gene's name. cisgraph itself ties the variants to the rest."""
    (folder / "networks").mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text.replace(" ", "\t"))
    kb.load_genes(folder / "genes.bed", build="hg19", names=folder / "names.tsv")
    kb.load_network(folder / "networks", directed=True)
    kb.load_links(folder / "links.tsv", build="hg19", tissue="brain")
    kb.load_scores(folder / "first.tsv", trait=TRAIT)
    kb.load_scores(folder / "second.tsv", trait="GA")
    kb.merge("body", ["liver", "skin"])
    kb.cypher(_REST, {"trait": TRAIT, "locus": LOCUS}, write=True)
    return kb
