"""`python -m edge`."""

from edge.cli.main import edge

if __name__ == "__main__":
    edge(prog_name="edge")
