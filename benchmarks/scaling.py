"""Time and memory at the usual size and at ten times it."""

from . import data, simulated
from .measure import command_cost, new_graph, scratch, show


def main():
    show("step", "edges", "draws", "wall_s", "cpu_s", "peak_gb")
    files = ["--scores", data.magnum_scores("rheumatoid_arthritis"), "--genes", data.GENES]
    with scratch() as folder:
        for edges, tfs, draws in [
            (1_300_000, 643, [10_000, 100_000]),
            (13_000_000, 1600, [10_000]),
        ]:
            path = simulated.write_network(folder / f"{edges}.txt", edges, tfs=tfs)
            for count in draws:
                cost = command_cost(
                    "connectivity", *files, "--network", path, "--permutations", count
                )
                show("connectivity", edges, count, *vars(cost).values())
            with new_graph() as kb:
                cost = command_cost("--home", kb.home, "load", "network", path)
                show("load network", edges, "", *vars(cost).values())
                cost = command_cost("--home", kb.home, "export", "--tissue", edges)
                show("export", edges, "", *vars(cost).values())


if __name__ == "__main__":
    main()
