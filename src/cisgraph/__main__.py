from cisgraph.cli.main import run

run()
