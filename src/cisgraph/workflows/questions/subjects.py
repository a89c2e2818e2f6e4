"""The tissues, traits and places that a question is about, as the graph stores them."""

import re
from functools import cached_property

from cisgraph.errors import GraphError, InputError, UnknownName, known_name
from cisgraph.graph import Transaction, column, rows
from cisgraph.queries import catalogue
from cisgraph.queries.catalogue import Properties
from cisgraph.queries.genes import symbols_of
from cisgraph.queries.statement import any_of
from cisgraph.schema.model import READY
from cisgraph.schema.relationships import ENHANCES, network_type

Place = tuple[str, int, int]  # as in BED
_PLACE = re.compile(
    r"(?:chr)?(\d\d?|X|Y|MT?)[:_ ] ?([\d,]{1,13})"
    r"(?: ?(?:-|\N{EN DASH}|\.\.) ?([\d,]{1,13})|[:_].+)?",
    re.IGNORECASE,
)


class UnplacedVariant(UnknownName):
    """An rsID that is not in the graph. A stored GWAS may know where it lies."""

    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__("variant", name, known)
        self.name = name


def place_of(text: str) -> Place | None:
    """From `chr1:100`, `1:100:A:G` or `chr1:100-200`, which count from 1."""
    if not (found := _PLACE.fullmatch(text.strip())):
        return None
    chromosome = found[1].upper().lstrip("0")
    chromosome = {"23": "X", "24": "Y", "M": "MT"}.get(chromosome, chromosome)
    first, last = (int("0" + it.replace(",", "")) for it in (found[2], found[3] or found[2]))
    if first > last or not (chromosome.isalpha() or 0 < int("0" + chromosome) < 23):
        raise InputError(f"{text!r} is no place on a human chromosome")
    return chromosome, first - 1, last


def relationship_of(tissue: Properties) -> str:
    return network_type(tissue["suffix"], directed=tissue["directed"])


class Subjects:
    """`used` gathers the tissues whose networks an answer rests on."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.used: dict[str, Properties] = {}
        self.notes: list[str] = []
        self._seen: dict[str, Properties] = {}

    @cached_property
    def stored(self) -> dict[str, Properties]:
        return {it["name"]: it for it in self._find("MATCH (tissue:Tissue)")}

    def _find(self, match: str, **parameters: object) -> list[Properties]:
        statement = f"{match} WITH DISTINCT tissue RETURN properties(tissue) ORDER BY tissue.name"
        found = column(self.tx, statement, **parameters)
        self._seen |= {it["name"]: it for it in found}
        return found

    def gene(self, name: str) -> str:
        return symbols_of(self.tx, [name])[0]

    def tissue(self, name: str) -> Properties:
        # Hundreds of tissues take longer to list than a lookup does to answer.
        if name not in self._seen:
            self._find("MATCH (tissue:Tissue {name: $name})", name=name)
        tissue = self._seen.get(name) or self.stored[known_name("tissue", name, self.stored)]
        if tissue["state"] != READY:
            raise GraphError(
                f"tissue {tissue['name']!r} is still {tissue['state']}; try again later"
            )
        return tissue

    def network(self, name: str, *, directed: bool = False) -> Properties:
        tissue = self.tissue(name)
        if "checksum" not in tissue:
            raise InputError(f"tissue {tissue['name']!r} has links, but no network")
        if directed and not tissue["directed"]:
            raise InputError(f"{tissue['name']!r} is undirected; ask for a `neighbourhood`")
        return self.used.setdefault(tissue["name"], tissue)

    def with_elements(self, names: list[str] | None) -> list[Properties]:
        """Of these tissues and their members, or of all: those that have a circuit or links."""
        wanted = "tissue.state = 'ready' AND coalesce(tissue.circuit, tissue.links) IS NOT NULL"
        if names is None:
            return self._find(f"MATCH (tissue:Tissue) WHERE {wanted}")
        members = "MATCH (whole:Tissue)<-[:MEMBER_OF*0..]-(tissue) WHERE whole.name IN $names"
        return self._find(
            f"{members} AND {wanted}", names=[self.tissue(it)["name"] for it in names]
        )

    def element_types(self, tissues: list[Properties]) -> dict[str, str]:
        """The parts of a statement that name these tissues' links and regulators."""
        networks = [self.network(it["name"]) for it in tissues if it.get("directed")]
        return {
            "enhances": any_of(ENHANCES.of(it["suffix"]) for it in tissues),
            "networks": any_of(map(relationship_of, networks)),
        }

    def trait(self, name: str, *, scored: bool = False, mapped: bool = False) -> Properties:
        """A result that is needed must be there, and current."""
        traits = catalogue.trait_nodes(self.tx)
        trait = traits[known_name("trait", name, traits)]
        for needed, has, stale, what, command in [
            (scored, "checksum", "stale", "gene scores", "score-genes"),
            (mapped, "finemap_run", "finemap_stale", "fine-mapping", "finemap"),
        ]:
            if needed and (has not in trait or trait.get(stale)):
                state = "only stale" if has in trait else "no"
                raise InputError(f"{trait['name']!r} has {state} {what}; run `cisgraph {command}`")
        return trait

    def connectivity(self, trait: str, tissue: str | None) -> Properties:
        """The trait's current result in this tissue, or its best one; with its `tissue`."""
        statement = """
            MATCH (:Trait {name: $trait})-[result:CONNECTED_IN]->(tissue)
            WHERE tissue.name = coalesce($tissue, tissue.name)
            RETURN result {.*, tissue: tissue.name} ORDER BY result.z DESC, tissue.name LIMIT 1
        """
        found = column(
            self.tx, statement, trait=trait, tissue=tissue and self.tissue(tissue)["name"]
        )
        if not found or found[0]["stale"]:
            where = f" in {tissue!r}" if tissue else ""
            raise InputError(f"{trait!r} has no current result{where}; run `cisgraph connectivity`")
        best: Properties = found[0]
        self.notes.append(f"In {best['tissue']}, where connectivity has q = {best['q']:.2g}")
        return best

    def variant(self, name: str) -> Place:
        if place := place_of(name):
            return place
        statement = "MATCH (v:Variant {name: $name}) RETURN v.chromosome AS on, v.position AS at"
        if not (found := rows(self.tx, statement, name=name.strip().lower())):
            raise UnplacedVariant(name, column(self.tx, "MATCH (v:Variant) RETURN v.name"))
        return found[0]["on"], found[0]["at"] - 1, found[0]["at"]

    def loci(self, trait: str, name: str) -> list[str]:
        statement = """
            MATCH (:Trait {name: $trait})-[:HAS_LOCUS]->(l) WHERE l.finemap_run IS NOT NULL
            RETURN l {.name, .lead, .chromosome, .start, .end}
        """
        loci = column(self.tx, statement, trait=trait)
        folded = name.casefold()
        found = [it for it in loci if folded in (it["name"].casefold(), it["lead"].casefold())]
        if not found:
            on, start, end = self.variant(name)
            found = [it for it in loci if it["chromosome"] == on]
            found = [it for it in found if it["start"] < end and it["end"] > start]
        if not found:
            raise UnknownName(f"fine-mapped locus of {trait!r}:", name, [it["name"] for it in loci])
        return [it["name"] for it in found]
