from typing import Any

import click


@click.command()
@click.option("--out", "file", metavar="FILE", required=True, help="Write a .pdf or .html file.")
@click.option("--key", metavar="FILE", help="For the answers; NAME-key by default.")
@click.option("--algorithm", metavar="NAME", help="As for explain; alphabeta by default.")
@click.option("--count", type=int, default=4, show_default=True, help="How many exercises.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another gives other trees.")
@click.option("--depth", type=int, help="Levels in each tree.")
@click.option("--branching", type=int, help="Children to a node.")
@click.option("--dice", is_flag=True, help="Put chance nodes below the root.")
@click.option("--players", type=int, help="For maxn and mcts: payoffs in a leaf.")
@click.option("--rounds", type=int, help="For mcts: the round whose selection is asked.")
@click.option("--exploration", type=float, help="For mcts: UCB's constant.")
@click.option("--root", metavar="max|min", help="Who moves first.")
@click.option("--strict", is_flag=True, help="Don't cut on equality.")
@click.option("--fail-hard", is_flag=True, help="Return the window's end, not a value beyond it.")
@click.option("--right-to-left", is_flag=True, help="Search the last child first.")
@click.option("--paper", metavar="a4|letter", default="a4", show_default=True)
def worksheet(file: str, key: str | None, algorithm: str | None, **options: Any) -> None:
    """Make exercises to print, and a separate answer key."""
    import outplay
    from outplay.explaining.options import implied_algorithm

    for path in outplay.worksheet(algorithm or implied_algorithm(options), **options).save(
        file, key
    ):
        click.echo(f"Wrote {path}", err=True)
