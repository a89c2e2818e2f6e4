import re
import shutil

import pytest

from tools.write_docs import DOCS, pages


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.name)
def test_the_generated_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == pages()[path], "run python tools/write_docs.py"


def test_the_python_pages_code_runs(kb, world, tmp_path, monkeypatch):
    shutil.copytree(world, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CISGRAPH_HOME", str(kb.home))
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["result"].table["tissue"][0] == "liver"
    assert not names["regulators"].empty


def test_links_between_pages_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert not anchor or anchor in [text.lower().replace(" ", "-") for text in headings]
