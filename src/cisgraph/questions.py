"""The named queries and what each takes. This module is light, for the commands' help."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cisgraph.errors import InputError, known_name

REQUIRED: Any = ...


@dataclass(frozen=True)
class Parameter:
    """`type` is `str`, `int`, `float`, `bool`, or `list` for one or more names."""

    name: str
    type: type
    help: str
    default: Any = REQUIRED
    bounds: tuple[float, float] | None = None

    def checked(self, value: Any) -> Any:
        if self.type is list:
            return [value] if isinstance(value, str) else [str(it) for it in value]
        if self.type is bool and value not in (True, False):
            if (spelled := str(value).lower()) not in ("true", "false"):
                raise InputError(f"{self.name} must be true or false, not {value!r}")
            return spelled == "true"
        try:
            value = self.type(value)
        except TypeError, ValueError:
            raise InputError(f"{self.name} must be a number, not {value!r}") from None
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            raise InputError(f"{self.name} must be from {self.bounds[0]:g} to {self.bounds[1]:g}")
        return value


@dataclass(frozen=True)
class Question:
    name: str
    summary: str
    example: str
    parameters: tuple[Parameter, ...]

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """What was given, checked and with the defaults."""
        names = [it.name for it in self.parameters]
        if unknown := [name for name in given if name not in names]:
            raise InputError(f"`{self.name}` takes {', '.join(names)}, and no {unknown[0]}")
        arguments = {}
        for parameter in self.parameters:
            value = given.get(parameter.name)
            value = None if value is None else parameter.checked(value)
            arguments[parameter.name] = parameter.default if value in (None, []) else value
            if arguments[parameter.name] is REQUIRED:
                raise InputError(f"`{self.name}` needs {parameter.name}")
        return arguments


_GENE = Parameter("gene", str, "A symbol, old or new, or an Ensembl or Entrez id.")
_TRAIT = Parameter("trait", str, "A stored trait.")
_TISSUE = Parameter("tissue", str, "A stored tissue.")
_TISSUES = Parameter("tissue", list, "Only this tissue, or a cluster's. Repeatable.", None)
_BEST_TISSUE = replace(_TISSUE, help="By default the trait's first by connectivity.", default=None)
_WEIGHT = Parameter("min_weight", float, "Only edges of at least this weight.", 0.0, (0, 1e300))
_REGULATORS = Parameter(
    "regulators", int, "How many of a gene's regulators stand in for motifs.", 10, (0, 10_000)
)
_LIMIT = Parameter("limit", int, "Only the first rows.", None, (1, 10**9))


def _question(name: str, summary: str, example: str, *parameters: Parameter) -> Question:
    return Question(name, summary, example, (*parameters, _LIMIT))


QUESTIONS = {
    question.name: question
    for question in [
        _question(
            "regulators",
            "A gene's regulators in a tissue, with the promoters and enhancers that they bind.",
            "--gene GENE121 --tissue liver",
            *(_GENE, _TISSUE, _WEIGHT),
        ),
        _question(
            "targets",
            "A TF's targets in a tissue, with the promoters and enhancers between.",
            "--tf TF1 --tissue liver --limit 20",
            *(replace(_GENE, name="tf"), _TISSUE, _WEIGHT),
        ),
        _question(
            "neighbourhood",
            "The edges within some steps of genes, in either direction.",
            "--gene GENE121 --tissue liver --depth 2 --min-weight 0.5",
            replace(_GENE, type=list, help=f"{_GENE.help} Repeatable."),
            _TISSUE,
            Parameter("depth", int, "Steps from the genes.", 1, (1, 4)),
            _WEIGHT,
        ),
        _question(
            "paths",
            "The strongest paths between two genes, by the product of their weights.",
            "--gene GENE121 --other GENE122 --tissue liver",
            *(_GENE, replace(_GENE, name="other"), _TISSUE),
            Parameter("steps", int, "The most edges in a path.", 3, (1, 3)),
            Parameter("paths", int, "How many.", 10, (1, 10_000)),
            Parameter("directed", bool, "Follow the arrows from the gene to the other.", False),
            _WEIGHT,
        ),
        _question(
            "elements",
            "The elements at a variant or in a region, with their tissues, genes and TFs.",
            "--region chr1:1000000-1200000",
            Parameter("variant", str, "An rsID, or a place such as chr1:1000.", None),
            Parameter("region", str, "Such as chr1:1000-2000, from 1 and with both ends.", None),
            Parameter("flank", int, "Bases to add on each side.", 0, (0, 10**6)),
            *(_TISSUES, _REGULATORS),
        ),
        _question(
            "variants",
            "A trait's credible variants in active elements: variant, element, gene, TF, tissue.",
            "--trait gout",
            *(_TRAIT, _TISSUES),
            Parameter("min_pip", float, "Only variants with at least this PIP.", 0.0, (0, 1)),
            _REGULATORS,
        ),
        _question(
            "genes",
            "A locus's genes, by the posterior probability that reaches them, and its nearest.",
            "--trait gout",
            _TRAIT,
            Parameter("locus", str, "Its name, or a variant or place in it; by default all.", None),
            _TISSUES,
        ),
        _question(
            "tissues",
            "A trait's tissues by connectivity and by annotation enrichment, side by side.",
            "--trait gout",
            _TRAIT,
        ),
        _question(
            "tfs",
            "The TFs whose targets score higher for a trait than matched genes do.",
            "--trait asthma --limit 10",
            *(_TRAIT, _BEST_TISSUE),
        ),
        _question(
            "drivers",
            "The genes that drive a connectivity result, and weaker genes that are tied to them.",
            "--trait asthma",
            *(_TRAIT, _BEST_TISSUE),
        ),
        _question(
            "specific",
            "The edges around a gene that are peculiar to a tissue.",
            "--gene GENE121 --tissue liver",
            *(_GENE, _TISSUE),
            Parameter("fold", float, "Times its mean in the other tissues.", 2.0, (0, 1e300)),
        ),
        _question(
            "differences",
            "The edges around a gene that differ between two tissues.",
            "--gene GENE121 --tissue liver --other brain",
            *(_GENE, _TISSUE, replace(_TISSUE, name="other")),
        ),
        _question(
            "shared",
            "The variants, elements, genes and TFs that two traits share.",
            "--trait gout --other stroke",
            *(_TRAIT, replace(_TRAIT, name="other"), _TISSUES, _REGULATORS),
        ),
    ]
}


def question_named(name: str) -> Question:
    return QUESTIONS[known_name("query", name, QUESTIONS)]
