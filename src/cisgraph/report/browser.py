"""A style and saved queries for Neo4j Browser, and the page that hands them to it."""

import json
import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

from cisgraph.report.colours import KINDS
from cisgraph.schema.relationships import ENHANCES

Style = dict[str, dict[str, str]]

# A node with two labels gets the later one's style.
_NODES = {
    "Gene": ("gene", "{symbol}", 65),
    "TF": ("tf", "{symbol}", 50),
    "Isoform": ("isoform", "{id}", 40),
    "Element": ("element", "{id}", 65),
    "Promoter": ("promoter", "promoter", 65),
    "Enhancer": ("element", "enhancer", 65),
    "Variant": ("variant", "{name}", 80),
    "Locus": ("locus", "{lead}", 80),
    "Trait": ("trait", "{name}", 80),
    "Tissue": ("tissue", "{name}", 80),
    **dict.fromkeys(["Annotation", "CellGroup", "GeneSet", "Panel"], ("isoform", "{name}", 65)),
    "Run": ("isoform", "{command}", 65),
}


def style_for(tissues: Iterable[Mapping[str, Any]]) -> Style:
    """An arrow has room for the tissue's name, but not for its whole type."""
    arrow = {"shaft-width": "2px", "font-size": "9px", "padding": "3px", "color": "#94a3b8"}
    text = {"text-color-external": "#000000", "text-color-internal": "#ffffff"}
    style: Style = {
        "node": {
            "diameter": "50px",
            "color": "#94a3b8",
            "border-width": "0px",
            "font-size": "10px",
        },
        "relationship": {**arrow, **text, "caption": "<type>"},
    }
    style["node"] |= {"border-color": "#ffffff", "text-color-internal": "#ffffff"}
    for label, (kind, caption, size) in _NODES.items():
        style[f"node.{label}"] = {"color": KINDS[kind], "caption": caption, "diameter": f"{size}px"}
    style["relationship.FINE_MAPPED_FOR"] = {"caption": "fine-mapped"}
    for tissue in tissues:
        name = re.sub(r"[{}<>;'\"]", "", tissue["name"])  # these mean something in a caption
        types = {ENHANCES.of(tissue["suffix"]): "element", tissue.get("relationship_type"): "tf"}
        for relationship, kind in types.items():
            if relationship:
                style[f"relationship.{relationship}"] = {"caption": name, "color": KINDS[kind]}
    return style


def as_grass(style: Style) -> str:
    """Browser's own format, for a file that is dropped on its window."""
    lines = []
    for selector, values in style.items():
        quoted = values | {name: f"'{it}'" for name, it in values.items() if name == "caption"}
        lines += [f"{selector} {{", *(f"  {name}: {it};" for name, it in quoted.items()), "}"]
    return "\n".join(lines) + "\n"


def launch_pages(stem: str, style: Style, saved: Mapping[str, str], address: str) -> dict[str, str]:
    """A page and its script, which store these in Browser and go on to `address`."""
    setup = {"style": style, "saved": list(saved.values()), "address": address}
    script = files(__package__).joinpath("assets", "browser.js").read_text("utf-8")
    return {
        f"{stem}.html": f'<!doctype html><title>cisgraph</title><script src="{stem}.js"></script>',
        f"{stem}.js": f"const setup = {json.dumps(setup)};\n{script}",
    }
