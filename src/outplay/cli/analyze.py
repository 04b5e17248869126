from typing import TYPE_CHECKING, Any

import click

from outplay.cli import common, learnt
from outplay.cli.output import Output
from outplay.errors import OptionError
from outplay.game import AnyGame, has_method

if TYPE_CHECKING:
    from outplay.players.analysis import Analysis

_JSON_KEYS = (
    "player",
    "value",
    "value_kind",
    "plies",
    "exact",
    "depth",
    "nodes",
    "playouts",
    "seconds",
    "compiled",
)


@click.command()
@common.takes_game
@common.deal_option
@common.batch_option
@click.option("--player", metavar="PLAYER", help="Who searches, as in scout:time=5 or mcts.")
@click.option("--stats", is_flag=True, help="Also report cutoffs, or what mcts learnt.")
@common.json_option
def analyze(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    deal: int | None,
    batch: str | None,
    player: str | None,
    stats: bool,
    as_json: bool,
) -> None:
    """Find the best move, its value and the line expected."""
    import outplay

    items = common.positions(spec, position, moves, batch, deal)
    searcher = outplay.load_player(player)
    if not has_method(searcher, "analyze"):
        raise OptionError(f"{player} can choose a move, but has no analyze(game); try auto")
    common.warn_of_missing_hooks(items[0].game)
    for index, item in enumerate(items):
        prefix = common.counter(index, items)
        with common.starting_from(position, moves, item.line):
            analysis = think(out, searcher, item.game, prefix)
        pv = outplay.line_names(item.game, analysis.pv)
        best = pv[0] if pv else None
        counts = analysis.stats if stats else {}
        if as_json:
            fields = {"best": best, "pv": pv} | {key: getattr(analysis, key) for key in _JSON_KEYS}
            more = {"stats": counts | learnt.as_json(analysis.learnt)} if stats else {}
            out.json(common.origin(item) | fields | more)
        elif item.line:
            parts = [worth(analysis), *([f"best {best}"] if pv else []), f"depth {analysis.depth}"]
            parts += [f"{_label(name)} {count}" for name, count in counts.items()]
            out.line(f"{item.line}: {item.position}: {'; '.join(parts)}")
        else:
            rows = {
                "Best move": best,
                "Strategy": learnt.mixed_strategy(analysis.learnt),
                "Value": worth(analysis),
                "Best line": common.listed(pv) or None,
                "Depth": analysis.depth,
                "Searched": common.effort(analysis.nodes, analysis.seconds, analysis.compiled),
                "Playouts": analysis.playouts or None,
            }
            out.table(rows | {_label(name).capitalize(): n for name, n in counts.items()})
            if stats:
                learnt.show(out, analysis.learnt)


def think(out: Output, searcher: Any, game: AnyGame, prefix: str = "") -> "Analysis":
    def show(so_far: "Analysis") -> None:
        out.progress(f"{prefix}depth {so_far.depth}, {worth(so_far)}; {so_far.nodes:,} nodes")

    analysis: Analysis = searcher.analyze(game, progress=show)
    return analysis


def worth(analysis: "Analysis") -> str:
    whose = f"for player {analysis.player}"
    if analysis.value_kind == "reward":
        return f"{analysis.value:.3f} {whose} (the mean reward, from 0 to 1)"
    if analysis.value_kind == "guess":
        return f"{analysis.value:+.6g} {whose} (a guess)"
    length = "" if analysis.plies is None else f" in {common.plies(analysis.plies)}"
    doubt = "" if analysis.exact else ", but a deeper search may find a better line"
    return f"margin {analysis.value:+.10g} {whose}{length} (proven{doubt})"


def _label(statistic: str) -> str:
    return statistic.replace("re_searches", "re-searches").replace("_", " ")
