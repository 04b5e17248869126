"""What the commands share: their options, and the way they word things."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from outplay.errors import moves_before
from outplay.game import CHANCE, AnyGame, for_user

if TYPE_CHECKING:
    from outplay.loading.batch import BatchLine

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
batch_option = click.option(
    "--batch", metavar="FILE", help="Take positions from a file, one a line; - is standard input."
)
compile_option = click.option(
    "--compile/--no-compile", default=True, help="Run the rules as native code, or in CPython."
)
deal_option = click.option(
    "--deal",
    type=click.IntRange(0, 2**53 - 1),
    metavar="N",
    help="Fix the random numbers of the game's constructor, and those of --moves.",
)
seed_option = click.option("--seed", type=int, default=0, help="Seed for every random choice.")


def takes_game(command: Command) -> Command:
    """Adds GAME, --position and --moves, and passes the `Output` first."""
    for decorate in (
        click.pass_obj,
        click.option("--moves", metavar="NAMES", help='Play these moves first, as in "a1 b2".'),
        click.option("--position", metavar="TEXT", help="Start from this position."),
        click.argument("spec", metavar="GAME"),
    ):
        command = decorate(command)  # type: ignore[assignment]
    return command


def positions(
    spec: str, position: str | None, moves: str | None, batch: str | None, deal: int | None
) -> list["BatchLine"]:
    """The batch, or else the one position asked for, as line 0."""
    from outplay.loading.batch import BatchLine, load_batch
    from outplay.loading.games import find_game

    if batch is None:
        return [BatchLine(0, "", for_user(find_game(spec).at(position, moves, deal)))]
    if position is not None:
        raise click.UsageError("give either --position or --batch, not both")
    return load_batch(spec, batch, moves=moves, deal=deal)


def warn_of_missing_hooks(game: AnyGame) -> None:
    from outplay.kinds import adapted
    from outplay.rules.cautions import cautions

    for caution in cautions(adapted(game)):
        click.echo(f"Warning: {caution}", err=True)


@contextmanager
def starting_from(position: str | None, moves: str | None, line: int = 0) -> Iterator[None]:
    """Add to an error in the rules where its moves start, if not at the game's beginning."""
    try:
        yield
    except Exception as error:
        start = [f"line {line} of the batch"] if line else []
        start += [f"--position {position!r}"] if position else []
        start += [f"--moves {moves!r}"] if moves else []
        if start and moves_before(error) is not None:
            error.add_note(f"Play started from {' and '.join(start)}")
        raise


def origin(item: "BatchLine") -> dict[str, Any]:
    return {"line": item.line, "position": item.position} if item.line else {}


def counter(index: int, items: Sequence[object]) -> str:
    return f"Position {index + 1:,} of {len(items):,}: " if len(items) > 1 else ""


def who(player: int) -> str:
    return "chance" if player == CHANCE else f"player {player}"


def listed(names: Sequence[str]) -> str:
    return (", " if any(" " in name for name in names) else " ").join(names)


def plies(count: int) -> str:
    return "1 ply" if count == 1 else f"{count} plies"


def effort(nodes: int, seconds: float, compiled: bool) -> str:
    return f"{nodes:,} nodes in {seconds:.3f} s{'' if compiled else ', not compiled'}"
