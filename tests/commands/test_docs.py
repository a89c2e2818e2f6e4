import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from cisgraph.cli.main import main
from tools.write_docs import DOCS, pages


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.name)
def test_the_generated_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == pages()[path], "run python tools/write_docs.py"


@pytest.fixture
def _among_the_demos_files(kb, examples_study, tmp_path, monkeypatch):
    shutil.copytree(examples_study, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CISGRAPH_HOME", str(kb.home))


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return [
        code for kind, code in re.findall(r"```(\w*)\n(.*?)```", text, re.S) if kind == language
    ]


def commands_of(*names):
    commands = "".join(code for page in names for code in blocks(page, ""))
    return commands.replace("\\\n", "").splitlines()


def run_lines(lines):
    for line in lines:
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.output)


def run_commands(*names):
    run_lines(commands_of(*names))


@pytest.mark.usefixtures("_among_the_demos_files")
def test_the_python_pages_code_runs():
    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    assert names["result"].table["tissue"][0] == "liver"
    routes = names["routes"]
    assert routes["weight"][routes["counts"]].sum() == pytest.approx(
        names["regulators"]["weight"][0]
    )


@pytest.mark.usefixtures("_among_the_demos_files")
def test_the_pages_on_gwas_run(kb):
    run_commands("gwas.md", "gene-scores.md", "enrichment.md", "finemapping.md")
    assert kb.list_pathways()["pathway"][0] == "liver module"
    run_commands("questions.md", "coming-from.md")


@pytest.mark.usefixtures("_among_the_demos_files")
def test_the_pages_on_circuits_run(kb):
    run_commands("circuits.md", "comparing.md")
    traced = kb.cypher(*blocks("circuits.md", "cypher"))
    routes = traced[["promoter", "enhancer"]].map(lambda route: route[1], na_action="ignore")
    assert routes.notna().any().all()
    assert routes.sum(axis=1).tolist() == pytest.approx(traced["weight"].tolist())


def test_links_between_pages_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).is_file(), (page.name, target)
            text = (page.parent / target).read_text() if anchor else ""
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            anchors = [it.lower().replace(" ", "-").replace("`", "") for it in headings]
            assert not anchor or anchor in anchors, (page.name, anchor)
