"""Each named query's statement, for the arguments that a user gave."""

from collections.abc import Callable, Mapping
from typing import Any

from cisgraph.errors import InputError
from cisgraph.graph import column
from cisgraph.queries import named
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.statement import Statement, any_of, filled
from cisgraph.schema.model import CIRCUIT_PART, LINKS_PART, READY
from cisgraph.workflows.questions.subjects import Subjects, place_of, relationship_of

LONGEST_REGION = 10_000_000


def _statement(template: str, parts: Mapping[str, str], **parameters: Any) -> Statement:
    return Statement(filled(template, **named.PARTS, **parts), parameters)


def _on_elements(
    the: Subjects,
    template: str,
    tissue: list[str] | None,
    *,
    needed: bool = True,
    **parameters: Any,
) -> Statement:
    tissues = the.with_elements(tissue)
    if needed and not tissues:
        which = "no tissue has" if tissue is None else f"{tissue[0]!r} has no"
        raise InputError(f"{which} elements; see `cisgraph load circuit` and `load links`")
    circuits = {it[part] for it in tissues for part in (CIRCUIT_PART, LINKS_PART) if part in it}
    parameters |= {"tissues": [it["name"] for it in tissues], "circuits": sorted(circuits)}
    return _statement(template, the.element_types(tissues), **parameters)


def _routes(the: Subjects, parts: dict[str, str], name: str, tissue: str, **rest: Any) -> Statement:
    network, sources = the.network(tissue, directed=True), the.with_elements([tissue])
    parts |= the.element_types(sources) | {"network": relationship_of(network)}
    names = [it["name"] for it in sources]
    return _statement(named.ROUTES, parts, symbol=the.gene(name), tissues=names, **rest)


def regulators(the: Subjects, gene: str, tissue: str, min_weight: float) -> Statement:
    parts = {"given": "gene", "label": "Gene", "found": "tf"}
    return _routes(the, parts, gene, tissue, min_weight=min_weight)


def targets(the: Subjects, tf: str, tissue: str, min_weight: float) -> Statement:
    parts = {"given": "tf", "label": "TF", "found": "gene"}
    return _routes(the, parts, tf, tissue, min_weight=min_weight)


def neighbourhood(
    the: Subjects, gene: list[str], tissue: str, depth: int, min_weight: float
) -> Statement:
    parts = {"network": relationship_of(the.network(tissue)), "inner_steps": str(depth - 1)}
    genes = [the.gene(name) for name in gene]
    return _statement(named.NEIGHBOURHOOD, parts, genes=genes, min_weight=min_weight)


def paths(
    the: Subjects, gene: str, other: str, tissue: str, directed: bool, **rest: Any
) -> Statement:
    network, gene, other = the.network(tissue, directed=directed), the.gene(gene), the.gene(other)
    if gene == other:
        raise InputError(f"both genes are {gene}")
    parts = {"network": relationship_of(network), "arrow": ">" * directed}
    onward, backward = (" -> ", " <- ") if network["directed"] else (" - ", " - ")
    ends = {"gene": gene, "other": other, "onward": onward, "backward": backward}
    return _statement(named.PATHS, parts, **ends, **rest)


def elements(
    the: Subjects,
    variant: str | None,
    region: str | None,
    flank: int,
    tissue: list[str] | None,
    regulators: int,
) -> Statement:
    if (variant is None) == (region is None):
        raise InputError("give either a variant or a region")
    if not (place := place_of(region) if region else the.variant(variant or "")):
        raise InputError(f"{region!r} is not a region such as chr1:1000-2000")
    chromosome, start, end = place
    if end - start > LONGEST_REGION:
        raise InputError(f"a region may have up to {LONGEST_REGION:,} bases")
    bounds: dict[str, Any] = {"chromosome": chromosome, "start": start - flank, "end": end + flank}
    return _on_elements(the, named.ELEMENTS, tissue, **bounds, regulators=regulators)


def variants(the: Subjects, trait: str, tissue: list[str] | None, **rest: Any) -> Statement:
    trait = the.trait(trait, mapped=True)["name"]
    return _on_elements(the, named.VARIANTS, tissue, trait=trait, **rest)


def genes(the: Subjects, trait: str, locus: str | None, tissue: list[str] | None) -> Statement:
    trait = the.trait(trait, mapped=True)["name"]
    loci = the.loci(trait, locus) if locus else None
    return _on_elements(the, named.GENES, tissue, needed=bool(tissue), trait=trait, loci=loci)


def tissues(the: Subjects, trait: str) -> Statement:
    the.used |= the.stored
    return _statement(named.TISSUES, {}, trait=the.trait(trait)["name"])


def _scored_genes(the: Subjects, trait: str, network: Properties, **context: Any) -> Statement:
    parts = {"network": relationship_of(network)}
    return _statement(named.SCORED_GENES, parts, trait=trait, tissue=network["name"], **context)


def tfs(the: Subjects, trait: str, tissue: str | None) -> Statement:
    trait = the.trait(trait, scored=True)["name"]
    network = the.network(tissue or the.connectivity(trait, None)["tissue"], directed=True)
    return _scored_genes(the, trait, network)


def drivers(the: Subjects, trait: str, tissue: str | None) -> Statement:
    node = the.trait(trait, scored=True)
    result = the.connectivity(node["name"], tissue)
    network = the.network(result["tissue"])
    return _scored_genes(the, node["name"], network, run=result["run"], scored=node["genes"])


def specific(the: Subjects, gene: str, tissue: str, fold: float) -> Statement:
    own = the.network(tissue)
    statement = "MATCH (:Tissue {name: $name})<-[:MEMBER_OF*0..]-(part) RETURN part.name"
    parts = column(the.tx, statement, name=own["name"])
    others = [
        the.network(name)
        for name, it in the.stored.items()
        if it["state"] == READY
        and name not in parts
        and all(it.get(key) == own[key] for key in ("type", "directed"))
        and ("merged" in it) == ("merged" in own)
    ]
    if not others:
        raise InputError(f"there is no other tissue like {own['name']!r} to compare it with")
    types = {"network": relationship_of(own), "networks": any_of(map(relationship_of, others))}
    return _statement(named.SPECIFIC, types, gene=the.gene(gene), fold=fold, others=len(others))


def differences(the: Subjects, gene: str, tissue: str, other: str) -> Statement:
    first, second = the.network(tissue), the.network(other)
    if first is second or first["directed"] != second["directed"]:
        raise InputError("name two different tissues, both directed or both not")
    types = {"network": relationship_of(first), "networks": relationship_of(second)}
    return _statement(named.DIFFERENCES, types, gene=the.gene(gene))


def shared(
    the: Subjects, trait: str, other: str, tissue: list[str] | None, regulators: int
) -> Statement:
    both = [the.trait(name) for name in (trait, other)]
    if both[0] == both[1]:
        raise InputError("name two different traits")
    scored, mapped = (all(key in it for it in both) for key in ("checksum", "finemap_run"))
    trait, other = (
        the.trait(it["name"], scored=scored or not mapped, mapped=mapped)["name"] for it in both
    )
    names: dict[str, Any] = {"trait": trait, "other": other, "regulators": regulators}
    return _on_elements(the, named.SHARED, tissue, needed=bool(tissue), **names)


_BUILDERS: list[Callable[..., Statement]] = [
    *(regulators, targets, neighbourhood, paths, elements, variants, genes, tissues),
    *(tfs, drivers, specific, differences, shared),
]
STATEMENTS = {builder.__name__: builder for builder in _BUILDERS}
