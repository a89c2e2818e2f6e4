"""Options that several commands share."""

import json
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import cisgraph
from cisgraph.analysis.gwas.options import P_SCALES

if TYPE_CHECKING:
    from cisgraph.knowledge_base import KnowledgeBase
    from cisgraph.workflows.connection import Connection
    from cisgraph.workflows.store import Store

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def combine(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  cisgraph {line}" for line in lines)


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta.setdefault("place", {})[option.name] = value


def _place_option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=text, expose_value=False, callback=_remember)


# Accepted both before and after the command's name.
place_options = combine(
    _place_option("--home", "FOLDER", "Where the graph and its tables are kept [CISGRAPH_HOME]."),
    _place_option("--uri", "URI", "Use the Neo4j at this address instead [CISGRAPH_URI]."),
)


def place() -> dict[str, str]:
    return dict(click.get_current_context().meta.get("place", {}))


def knowledge_base() -> KnowledgeBase:
    from cisgraph.knowledge_base import KnowledgeBase

    return click.get_current_context().with_resource(KnowledgeBase(**place()))


def connection() -> Connection:
    """Answers in a fifth of the time that a KnowledgeBase takes to import."""
    from cisgraph.workflows.connection import Connection

    return click.get_current_context().with_resource(closing(Connection(**place())))


def light_store() -> Store:
    """For answers that need no pandas. Neo4j's driver imports it if it can, which is slow."""
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from cisgraph.workflows.store import Store
    finally:
        for name in hidden:
            del sys.modules[name]
    return Store(connection())


def given(*names: str) -> bool:
    """Whether any of these options was typed."""
    source = click.get_current_context().get_parameter_source
    return any(source(name) is ParameterSource.COMMANDLINE for name in names)


def build_option(
    what: str = "The genome", name: str = "--build", *, required: bool = True
) -> Callable[[Command], Command]:
    text = f"{what}: hg18, hg19 (GRCh37) or hg38 (GRCh38)."
    return click.option(name, required=required, metavar="BUILD", help=text)


seed_option = click.option(
    "--seed", metavar="N", default=0, help="The same seed gives the same result."
)
type_option = click.option(
    "--type", metavar="NAME", help="The type of network, for `connectivity --by-type`."
)
eqtl_options = combine(
    click.argument("eqtls", metavar="EQTLS...", type=PATH, nargs=-1, required=True),
    build_option("The eQTLs' genome", "--eqtl-build"),
    click.option("--chain", type=PATH, help="A chain file, if the eQTLs are on another build."),
)
names_option = click.option(
    "--names",
    type=PATH,
    multiple=True,
    help="A table, such as HGNC's, that resolves old symbols and ids. Repeatable.",
)
gene_options = combine(
    click.option("--genes", type=PATH, help="Gene coordinates, whose symbols then name the genes."),
    names_option,
)
network_options = combine(
    click.option(
        "--match", metavar="PATTERN", help="In folders and archives, only paths with this in them."
    ),
    click.option("--directed/--undirected", default=None, help="By default told from the file."),
    click.option(
        "--target-first/--tf-first", default=None, help="Which of the two names comes first."
    ),
    click.option(
        "--unweighted", "weighted", flag_value=False, default=True, help="Give every edge weight 1."
    ),
)
p_scale_option = click.option(
    "--p-scale", type=click.Choice(P_SCALES), help="By default told from the heading."
)
threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1), help="By default all cores."
)
score_options = combine(
    click.option("--gene-column", metavar="COLUMN", help="Heading or number of the genes' column."),
    click.option("--p-column", metavar="COLUMN", help="Heading or number of the p-values' column."),
    p_scale_option,
)


def _columns(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if wrong := [role for role, _, column in parts if not column]:
        raise click.BadParameter(f"{wrong[0]!r} is not ROLE=COLUMN")
    return {role.lower().replace("-", "_"): column for role, _, column in parts}


READING = ("build", "chain", "columns", "p_scale", "n", "forward_strand")
chain_option = click.option("--chain", type=PATH, help="Lift from --build with this chain file.")
gwas_options = combine(
    build_option("The file's genome, unless it says", required=False),
    chain_option,
    click.option(
        "--column",
        "columns",
        metavar="ROLE=COLUMN",
        multiple=True,
        callback=_columns,
        help="A column by heading or number, such as effect_allele=A2 or p=5. Repeatable.",
    ),
    p_scale_option,
    click.option(
        "--n", type=float, metavar="N", help="The total sample size, if the file has none."
    ),
    click.option("--forward-strand", is_flag=True, help="All alleles are on the forward strand."),
)
sample_options = combine(
    click.option("--samples", type=PATH, help="A list or table of the panel's samples to use."),
    click.option(
        "--population",
        metavar="NAME",
        multiple=True,
        help="Only samples of this population in --samples or the .psam file. Repeatable.",
    ),
)
panel_options = combine(
    click.option(
        "--panel",
        metavar="PANEL",
        multiple=True,
        help="With a file: PLINK or VCF files, as for `load panel`. With --trait: a stored panel.",
    ),
    sample_options,
)
trait_option = click.option(
    "--trait", metavar="NAME", multiple=True, help="A stored trait; by default all. Repeatable."
)
ANNOTATION_FILES = ("baseline", "groups", "by", "one_based")
annotation_options = combine(
    click.option(
        "--baseline", type=PATH, multiple=True, help="Annotations for every model. Repeatable."
    ),
    click.option("--groups", type=PATH, help="A table of annotation and group."),
    click.option("--by", metavar="COLUMN", help="The column that parts a table into cell types."),
    click.option("--one-based", is_flag=True, help="The regions' starts count from 1."),
)


def _parameters(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        name, separator, value = pair.partition("=")
        try:
            parameters[name.removesuffix(":")] = json.loads(value) if name.endswith(":") else value
        except ValueError:
            separator = ""
        if not separator:
            raise click.BadParameter(f"{pair!r} is neither NAME=TEXT nor NAME:=JSON")
    return parameters


parameters_option = click.option(
    "--param",
    "parameters",
    metavar="NAME=TEXT",
    multiple=True,
    callback=_parameters,
    help="A parameter. Write NAME:=JSON for a number or a list. Repeatable.",
)


def _open_cluster(context: click.Context, _option: click.Parameter, where: str | None) -> None:
    if where and not context.resilient_parsing:
        context.with_resource(cisgraph.cluster(where))


cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS|FILE",
    expose_value=False,
    callback=_open_cluster,
    help="Compute on Dask: a scheduler's address, or a YAML file that describes a queue.",
)
top_edges_option = click.option(
    "--top-edges",
    metavar="N",
    type=click.IntRange(1),
    help="To save disk, keep only each tissue's strongest edges. Its results then say so.",
)
