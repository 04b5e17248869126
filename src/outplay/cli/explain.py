import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from outplay.cli import common
from outplay.cli.output import Output
from outplay.errors import OptionError
from outplay.games import BUILT_IN


class _Explain(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A row of leaves that begins with a minus sign isn't an option."""
        row = re.compile(r"-(?:[\d.∞]|inf)\S*[\s,]")
        return super().parse_args(ctx, [f" {arg}" if row.match(arg) else arg for arg in args])


@click.command(cls=_Explain)
@click.argument("spec", metavar="TREE|GAME")
@click.option(
    "--algorithm", metavar="NAME", help="minimax, alphabeta (default), scout, maxn or mcts."
)
@click.option("--compare", is_flag=True, help="Set minimax, alpha-beta and Scout side by side.")
@click.option("--strict", is_flag=True, help="Don't cut on equality.")
@click.option("--fail-hard", is_flag=True, help="Return the window's end, not a value beyond it.")
@click.option("--right-to-left", is_flag=True, help="Search the last child first.")
@click.option("--root", metavar="max|min", help="Who moves at a tree's root.")
@click.option("--branching", metavar="N", help="Shape a row of leaves: 3, or by level 3,2.")
@click.option("--depth", type=int, help="How many plies of a game to search.")
@click.option("--position", metavar="TEXT", help="Start a game from this position.")
@click.option("--moves", metavar="NAMES", help='Play these moves first, as in "a1 b2".')
@click.option("--table", is_flag=True, help="Use a transposition table in a game.")
@click.option("--deepening", is_flag=True, help="Search a game one ply deeper each round.")
@click.option("--players", type=int, help="For maxn and mcts: payoffs in a typed leaf.")
@click.option("--rounds", type=int, help="For mcts; 10 by default.")
@click.option("--policy", metavar="NAME", help="For mcts: random (the default), mast or past.")
@click.option("--exploration", type=float, help="For mcts: UCB's constant; 0.6 by default.")
@click.option("--temperature", type=float, help="For mast and past: draw by Gibbs sampling.")
@click.option("--epsilon", type=float, help="For mast and past: the share of random moves.")
@click.option("--prior", metavar="TEXT", help='For past: records to start with, as "P=20/31".')
@click.option("--seed", type=int, help="For mcts: another gives other playouts.")
@click.option("--out", "file", metavar="FILE", help="Write .svg, .png, .pdf, .html, .json or .txt.")
@click.option("--step", type=int, help="Draw the search at this step, counted from 0.")
@click.option("--question", is_flag=True, help="Draw the question, and show no answer.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Print ASCII only.")
@common.json_option
@click.pass_obj
def explain(
    out: Output,
    /,
    spec: str,
    algorithm: str | None,
    compare: bool,
    position: str | None,
    moves: str | None,
    file: str | None,
    step: int | None,
    question: bool,
    ascii_only: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Show a search step by step, on a tree or a game.

    TREE is a file, - for standard input, or the tree itself: "((3 12 8) (2 4 6))".
    """
    import outplay
    from outplay.drawing.files import PICTURES, suffix_of
    from outplay.explaining.explanation import FORMATS
    from outplay.explaining.options import implied_algorithm

    if compare and algorithm:
        raise click.UsageError("give either --algorithm or --compare, not both")
    only_a_picture = question or step is not None
    if only_a_picture and (compare or as_json or not file):
        raise click.UsageError("--question and --step draw one picture; give --out FILE alone")
    subject = _subject(spec, position, moves)
    if file:
        suffix_of(file, PICTURES if only_a_picture else FORMATS)
        if isinstance(subject, Path) and subject.resolve() == Path(file).expanduser().resolve():
            raise OptionError(f"--out would overwrite the tree itself, {file}; give another name")
    result: outplay.Explanation | outplay.Comparison
    with common.starting_from(position, moves):
        if compare:
            result = outplay.compare(subject, **options)
        else:
            result = outplay.explain(subject, algorithm or implied_algorithm(options), **options)
    written = [Path(file)] if file else []
    if file and isinstance(result, outplay.Explanation):
        result.save(file, step=step, question=question)
    elif file and isinstance(result, outplay.Comparison):
        written = result.save(file)

    ascii_only = ascii_only or not out.can_show("αβε∞≥≤│×√")  # noqa: RUF001
    if as_json:
        for each in result.explanations if isinstance(result, outplay.Comparison) else [result]:
            out.json(each.to_json())
    elif not file or compare:
        out.line(result.trace(ascii_only=ascii_only))
    elif not question:
        out.line(result.trace(ascii_only=ascii_only).rpartition("\n")[2])
    for path in written:
        click.echo(f"Wrote {path}", err=True)


def _subject(spec: str, position: str | None, moves: str | None) -> Any:
    """A game, a tree's file, or a tree's text."""
    import outplay
    from outplay.explaining.trees import MOST_BYTES, read_number

    name = spec.strip().partition(":")[0].lower()
    is_file = os.path.exists(os.path.expanduser(spec)) and name not in BUILT_IN
    is_text = re.search(r"[(\[{,\s]|^$", spec) and not re.search(r"\.[A-Za-z]+$", spec)
    is_text = is_text or read_number(spec) is not None
    is_rules = any(part.endswith((".py", ".kif")) for part in spec.lower().split(":"))
    if is_rules or name in BUILT_IN or not (is_file or is_text or spec == "-" or "." in name):
        return outplay.load(spec, position=position, moves=moves)
    if position is not None or moves is not None:
        raise click.UsageError("--position and --moves are for games, not for trees")
    if spec == "-":
        return sys.stdin.buffer.read(MOST_BYTES + 1)
    return spec if is_text and not is_file else Path(spec).expanduser()
