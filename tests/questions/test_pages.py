"""The report and Neo4j Browser, in Chromium, on a study that was loaded and analysed whole."""

import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from selenium.webdriver import ActionChains

from cisgraph import KnowledgeBase
from cisgraph.demo.association import write_association_study
from cisgraph.demo.run import infer_from
from cisgraph.demo.simulate import simulate

from ..chromium import chromium
from .planted import TRAIT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("secret-project")


@pytest.fixture(scope="module")
def planted(shared_kb, folder):
    world, kb = simulate(lineages={"digestive": ["colon", "liver"], "neural": ["brain"]}), shared_kb
    world.write(folder)
    planted = write_association_study(world, folder)
    infer_from(folder, folder / "circuit", networks=False)
    kb.load_genes(folder / "genes.bed", build="hg19")
    kb.load_circuit(folder / "circuit")
    kb.load_gwas(folder / "gwas.tsv.gz", trait=TRAIT, build="hg19")
    kb.load_scores(folder / "scores.tsv", trait="asthma")
    kb.load_panel(folder / "panel", build="hg19")
    kb.load_annotations(folder / "annotations/liver.bed", build="hg19", tissue="liver")
    kb.score_genes()
    kb.connectivity(permutations=500)
    kb.enrich(annotation="liver")
    kb.finemap(hmc=False)
    drivers = world.motifs[world.motifs["element"].isin(world.switches.index)]["tf"].value_counts()
    symbols = world.genome.genes["symbol"]
    return planted | {
        "tfs": {*symbols[drivers.index[:3]]},
        "module": {*symbols[world.modules["liver"]]},
    }


@pytest.fixture(scope="module")
def page():
    with chromium() as page:
        yield page


@pytest.fixture(scope="module")
def report(shared_kb, planted, folder):
    return shared_kb.report(folder / "report.html", [TRAIT, "asthma"], loci=2)


def password_of(kb):
    return (kb.home / "server/password").read_text().strip()


def test_the_queries_lead_from_the_trait_to_what_was_planted(shared_kb, planted):
    kb = shared_kb
    best = kb.query("tissues", trait=TRAIT).iloc[0]
    assert (best["tissue"], best["annotation"], best["enrichment_z"] > 2) == (
        "liver",
        "liver",
        True,
    )
    rows = kb.query("variants", trait=TRAIT, min_pip=0.9).query("gene == @planted['gene']")
    assert ({*rows["variant"]}, {*rows["tissue"]}) == ({planted["variant"]}, {"liver"})
    assert planted["tfs"] <= {*rows["tf"]}
    assert kb.query("genes", trait=TRAIT, locus=planted["variant"])["gene"][0] == planted["gene"]
    assert {*kb.query("tfs", trait=TRAIT, limit=3)["tf"]} == planted["tfs"]
    drivers = kb.query("drivers", trait=TRAIT).query("role == 'driver'")["gene"]
    assert drivers.isin(planted["module"]).mean() > 0.9
    # This variant is in no credible set, so its place comes from the stored statistics.
    unmapped = kb.gwas(TRAIT).variants.nsmallest(1, "neg_log10_p").iloc[0]
    place = f"{unmapped['chromosome']}:{unmapped['position']}"
    by_name = kb.show_cypher("elements", variant=f"rs{unmapped['rs']}")
    assert by_name == kb.show_cypher("elements", variant=place)


def test_the_report_is_one_offline_file_that_keeps_names_and_leaks_nothing(
    shared_kb, planted, report, page
):
    text = report.read_text()
    assert not re.search(r"(src|href)=\"(?!data:|#)|https?:", text)
    assert not any(it in text for it in ("secret-project", password_of(shared_kb), "Not shown"))
    page.get(report.as_uri())
    assert (page.title, page.all("b")) == (f"{TRAIT} and asthma", [])
    assert page.texts("h2") == [TRAIT, "asthma", "The traits together", "Methods", "Provenance"]
    assert page.texts("h3")[:5] == [
        "Tissues",
        "Transcription factors",
        "Genes",
        "Enrichment",
        "Loci",
    ]
    findings = " ".join(page.texts(".findings li"))
    assert all(it in findings for it in ("The first is liver", planted["variant"], planted["gene"]))
    assert page.execute_script("return [...document.images].every(it => it.naturalWidth > 300)")
    assert (len(page.all("details img")), len(page.all(".drawing"))) == (2, 2)
    assert "gwas.tsv.gz" in page.texts("td")
    assert page.get_log("browser") == []


def test_a_table_sorts_and_a_drawing_pans_and_answers_clicks(planted, report, page):
    page.get(report.as_uri())
    column = "#s-2-3 td:nth-child(2)"
    for descending in (False, True):
        page.all("#s-2-3 th")[1].click()
        values = [float(it) for it in page.texts(column)]
        assert (len(values), values) == (3, sorted(values, reverse=descending))

    page.execute_script("document.querySelector('details').scrollIntoView()")
    page.keep_picture("report")
    drawing = page.all(".drawing svg")[0]
    assert {planted["variant"], planted["gene"], *planted["tfs"]} <= {*page.texts(".node text")}
    page.all(".node")[0].click()
    assert page.texts(".drawing figcaption p")[0].startswith(f"{planted['variant']}\nPIP")
    assert page.all(".node.faded")
    before = page.all(".node")[0].location
    ActionChains(page).drag_and_drop_by_offset(drawing, 60, 20).perform()
    after = page.all(".node")[0].location
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((60, 20), abs=2)


def test_browser_opens_on_a_legible_picture_with_saved_queries(shared_kb, planted, page):
    kb = shared_kb
    page.set_window_size(1700, 800)
    page.log_in(kb.browser(), password_of(kb))
    page.wait_for("g.relationship text")
    page.wait_for("[data-testid=navigationFavorites]").click()
    page.wait_for("[data-testid=expandFolder-cisgraph]").click()
    page.settle()
    page.keep_picture("browser")
    captions = "".join(page.texts("g.node text")).replace(" ", "")
    names = [planted["variant"], planted["gene"], "enhancer", "liver", "Crohn's", *planted["tfs"]]
    assert [name for name in names if name not in captions] == []
    assert "liver" in page.texts("g.relationship text")
    assert page.all("g.node b") == []
    assert page.all("g.node")[0].location["y"] < 700  # no other frame stands above the picture
    assert (
        page.execute_script("return JSON.parse(localStorage['neo4j.settings']).autoComplete")
        is False
    )

    saved = page.execute_script("return JSON.parse(localStorage['neo4j.documents'])")
    statements = [it["content"] for it in saved if it.get("folder") == "cisgraph"]
    assert len(statements) >= 14
    assert all(len(kb.cypher(statement)) for statement in statements[:4])
    assert any(TRAIT in text for text in page.texts("[data-testid^=scriptTitle]"))


def test_browsers_pages_are_not_listed_and_another_server_gets_files(shared_kb, planted, tmp_path):
    address, status = shared_kb.browser(), shared_kb.status()
    opener = build_opener(ProxyHandler({}))
    with opener.open(status.browser) as index:
        assert b"cisgraph-" not in index.read()
    with pytest.raises(HTTPError):
        opener.open(address[:-6] + ".js")
    with KnowledgeBase(tmp_path, uri=status.uri, password=password_of(shared_kb)) as other:
        assert other.browser().startswith(f"{status.browser}?dbms=")
    assert "caption: 'liver';" in (tmp_path / "cache/browser/style.grass").read_text()
    assert planted["variant"] in (tmp_path / "cache/browser/variant.cypher").read_text()
