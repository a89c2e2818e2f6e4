"""A locus as a drawing in columns: variants and motifs, elements, genes, and their regulators."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cisgraph.report.colours import KINDS

MOST_VARIANTS, ELEMENTS_EACH, GENES_EACH, TFS_EACH = 6, 2, 4, 4
BOX, PITCH, COLUMN, LONGEST_LABEL = (132, 26), 36, 225, 17
_HEADINGS = ("Variants, and TFs with a motif", "Elements", "Genes", "Their regulators")

Key = tuple[int, str, str]  # column, kind and name


@dataclass
class Drawing:
    """Nodes have facts, which a click shows. Edges have a weight and a caption."""

    nodes: dict[Key, list[str]] = field(default_factory=dict)
    edges: dict[tuple[Key, Key], tuple[float, str, bool]] = field(default_factory=dict)

    def node(self, key: Key, *facts: str) -> Key:
        known = self.nodes.setdefault(key, [])
        known += [fact for fact in facts if fact not in known]
        return key

    def edge(
        self, ends: tuple[Key, Key], weight: float, caption: str = "", guess: bool = False
    ) -> None:
        self.edges.setdefault(ends, (weight, caption, guess))

    def laid_out(self) -> dict[str, Any]:
        """What the page's template draws."""
        columns = defaultdict(list)
        for key in sorted(self.nodes, key=lambda key: key[1] != "variant"):
            columns[key[0]].append(key)
        rows = max(map(len, columns.values()))
        places: dict[Key, tuple[float, float]] = {}
        for across, (_, keys) in enumerate(sorted(columns.items())):
            for down, key in enumerate(keys):
                places[key] = across * COLUMN + 10, 34 + (down + (rows - len(keys)) / 2) * PITCH
        numbers = {key: number for number, key in enumerate(places)}
        width, height = BOX
        edges = []
        for (source, target), (weight, caption, guess) in self.edges.items():
            (x1, y1), (x2, y2) = places[source], places[target]
            x1, x2 = (x1 + width, x2 - 3) if x1 < x2 else (x1, x2 + width + 3)
            y1, y2, middle = y1 + height / 2, y2 + height / 2, (x1 + x2) / 2
            edges.append(
                {
                    "ends": f"{numbers[source]} {numbers[target]}",
                    "path": f"M{x1},{y1} C{middle},{y1} {middle},{y2} {x2},{y2}",
                    "width": round(1 + 2.5 * min(1, abs(weight)), 1),
                    "guess": guess,
                    "caption": (x1 + 0.68 * (x2 - x1), y1 + 0.8 * (y2 - y1) - 5, _short(caption)),
                }
            )
        return {
            "box": BOX,
            "size": (max(3 * COLUMN, (len(columns) - 1) * COLUMN + width + 20), 44 + rows * PITCH),
            "headings": [(n * COLUMN + 10, _HEADINGS[it]) for n, it in enumerate(sorted(columns))],
            "edges": edges,
            "nodes": [
                {
                    "at": at,
                    "colour": KINDS[key[1]],
                    "label": _short(key[2]),
                    "facts": "\n".join([key[2], *self.nodes[key]]),
                }
                for key, at in places.items()
            ],
        }


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def draw_locus(
    variants: pd.DataFrame, reached: pd.DataFrame, tissues: list[str], nearest: dict[str, Any]
) -> Drawing:
    """`variants` are the locus's likeliest, and `reached` has its rows of `query variants`.

    An element is drawn in the first of `tissues` where it is active. `nearest` has the `gene`
    nearest to the lead, or None, and that gene's `regulators` in a `tissue`.
    """
    drawing, rank = Drawing(), {name: place for place, name in enumerate(tissues)}
    inside = variants["variant"].isin(reached["variant"])
    chosen = pd.concat([variants.head(1), variants[inside], variants]).drop_duplicates("variant")
    for it in chosen.head(MOST_VARIANTS).sort_values("pip", ascending=False).to_dict("records"):
        where = f"credible set {it['credible_set']}" if it["credible_set"] else "in no credible set"
        variant = drawing.node(
            (0, "variant", it["variant"]),
            f"PIP {it['pip']:.3g}, {where}",
            f"chr{it['chromosome']}:{it['position']:,}, -log10 p {it['neg_log10_p']:.1f}",
        )
        own = reached[reached["variant"] == it["variant"]]
        own = own.assign(rank=own["tissue"].map(rank)).sort_values("rank", kind="stable")
        for name in own["element"].unique()[:ELEMENTS_EACH]:
            drawing.edge((variant, _draw_element(drawing, own[own["element"] == name])), it["pip"])
        if own.empty and nearest["gene"]:
            gene = drawing.node((2, "gene", nearest["gene"]))
            drawing.edge((variant, gene), it["pip"], guess=True)
    if nearest["gene"]:
        gene = drawing.node((2, "gene", nearest["gene"]), "The gene nearest to the lead")
        for tf, weight in nearest["regulators"][: TFS_EACH * reached.empty]:
            fact = f"Regulates {gene[2]} in {nearest['tissue']}, with weight {weight:.2g}"
            drawing.edge((drawing.node((3, "tf", tf), fact), gene), weight)
    return drawing


def _draw_element(drawing: Drawing, rows: pd.DataFrame) -> Key:
    name, kind, tissue = rows[["element", "kind", "tissue"]].iloc[0]
    element = drawing.node(
        (1, "promoter" if kind == "promoter" else "element", name),
        f"{kind.capitalize()}, active in {', '.join(rows['tissue'].unique())}",
    )
    rows = rows[rows["tissue"] == tissue]
    links = rows.dropna(subset="gene").drop_duplicates("gene").head(GENES_EACH)
    for place, (symbol, link) in enumerate(zip(links["gene"], links["link"], strict=True)):
        gene = drawing.node((2, "gene", symbol), f"Linked to {name} in {tissue}: {link:.2g}")
        drawing.edge((element, gene), link, "" if place else tissue)
    for it in rows.dropna(subset="tf").drop_duplicates("tf").head(TFS_EACH).to_dict("records"):
        if it["evidence"] == "motif":
            fact = f"Has a motif in {name}, with confidence {it['strength']:.2g}"
            drawing.edge((drawing.node((0, "tf", it["tf"]), fact), element), it["strength"])
        else:
            fact = f"Regulates {it['gene']} in {tissue}, with weight {it['strength']:.2g}"
            ends = drawing.node((3, "tf", it["tf"]), fact), drawing.node((2, "gene", it["gene"]))
            drawing.edge(ends, it["strength"])
    return element
