"""What the play page asks of the server. The page holds the game, and sends its moves each time."""

import contextlib
import html
import json
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from pydantic import Field

import outplay
from outplay.explaining.options import Algorithm
from outplay.game import CHANCE
from outplay.players.move_values import MoveValues, value_moves
from outplay.players.review import Reviewer
from outplay.position.history import asked_for
from outplay.position.record import Record
from outplay.programs.base import Program
from outplay.web.catalogue import Catalogue
from outplay.web.positions import BadMove, Position, Replay
from outplay.web.searches import MAX_SECONDS, MEGABYTES, Job, Searches, explain_error
from outplay.web.trees import explanation_page, without_flags

MAX_EXPLAINED_DEPTH = 12
EXPLAINED_ROUNDS = 30

router = APIRouter()


class Viewing(Position):
    ply: int | None = Field(None, ge=0)


class Thinking(Position):
    time: float = Field(1, gt=0, le=MAX_SECONDS)


class Moving(Thinking):
    player: str = Field("auto", max_length=1000)


@router.get("/api/catalogue")
async def list_offers(request: Request) -> dict[str, Any]:
    catalogue: Catalogue = request.app.state.catalogue
    games = [
        {"name": name, "title": o.title, "about": o.about, "options": o.options, "moves": o.opening}
        for name, o in catalogue.games.items()
    ]
    return {"games": games, "players": catalogue.players}


@router.post("/api/position")
def view_position(request: Request, asked: Viewing) -> Response:
    try:
        return JSONResponse(Replay(request.app.state.catalogue, asked, asked.ply).view())
    except (Exception, SystemExit) as error:
        playable = {"playable": error.ply} if isinstance(error, BadMove) else {}
        return JSONResponse({"error": explain_error(error)} | playable, 400)


@router.post("/api/move")
async def choose_move(request: Request, asked: Moving) -> Response:
    """The name of the move that the player chooses, or that the dice make."""
    state = request.app.state

    def choose(job: Job, replay: Replay) -> str:
        return replay.told(name_of_choice(job, replay))

    def name_of_choice(job: Job, replay: Replay) -> str:
        record = Record(game := replay.game)
        if record.turn == CHANCE:
            return record.roll()
        player = state.catalogue.player(asked.player, asked.time, game)
        if "history" in asked_for(player):
            record._lead_in = replay.transcript()
        if isinstance(player, outplay.Random | Program):
            return record.ask(player)
        with state.searches.using_rules(job, game):
            return record.ask(player)

    return _streamed(request, _at(request, asked, choose))


@router.post("/api/analysis")
async def analyse(request: Request, asked: Thinking) -> Response:
    def value(job: Job, replay: Replay) -> dict[str, Any]:
        replay.require_own_turn()
        game = replay.game

        def report(values: MoveValues) -> None:
            job.events.append({"progress": _plain(values)})

        learnt = request.app.state.catalogue.estimate_for(game)
        learnt = learnt and learnt._unless_beaten()
        with request.app.state.searches.using_rules(job, game):
            return _plain(
                value_moves(
                    game, time=asked.time, memory=MEGABYTES, progress=report, estimate=learnt
                )
            )

    return _streamed(request, _at(request, asked, value))


@router.post("/api/review")
async def review_game(request: Request, asked: Position) -> Response:
    """A `progress` event for each move, from the last to the first."""
    state = request.app.state

    def look_back(job: Job) -> bool:
        replay = Replay(state.catalogue, asked, keeps_all=True)
        learnt = state.catalogue.estimate_for(replay.game)
        reviewer = Reviewer(memory=MEGABYTES, estimate=learnt and learnt._unless_beaten())
        for ply, game, name in replay.choices():
            with state.searches.using_rules(job, game):
                job.events.append({"progress": vars(reviewer.judge(ply, game, name))})
        return True

    return _streamed(request, look_back)


@router.get("/explain")
async def explain_position(
    request: Request,
    position: str,
    depth: Annotated[int, Query(ge=1, le=MAX_EXPLAINED_DEPTH)] = 2,
    algorithm: Algorithm = "alphabeta",
) -> Response:
    def explain(job: Job, replay: Replay) -> Response:
        game = replay.game
        if algorithm == "mcts":
            return explanation_page(outplay.explain(game, algorithm, rounds=EXPLAINED_ROUNDS))
        chosen = outplay.explain(game, depth=depth, algorithm=algorithm)
        if algorithm == "maxn":
            return explanation_page(chosen)
        try:
            return explanation_page(chosen, outplay.compare(game, depth=depth).explanations)
        except outplay.OutplayError:  # minimax's tree may be past the limit where this one isn't
            return explanation_page(chosen)

    searches: Searches = request.app.state.searches
    work = _at(request, Position.model_validate_json(position), explain)
    last = {"error": "the page went away"}
    async for event in searches.run(request, work):
        last = event
    page: Response | None = last.get("result")  # type: ignore[assignment]
    return page or error_page(without_flags(last.get("error", "")))


def error_page(message: str) -> Response:
    return HTMLResponse(
        '<!doctype html><html lang="en"><title>Outplay</title>'
        '<meta name="viewport" content="width=device-width">'
        '<link rel="icon" href="/static/icon.svg">'
        '<link rel="stylesheet" href="/static/site.css"><main class="card" style="margin: 20px">'
        f'<h1>This can\'t be shown</h1><p class="error">{html.escape(message)}</p></main></html>',
        400,
    )


def _at(
    request: Request, position: Position, work: Callable[[Job, Replay], Any]
) -> Callable[[Job], Any]:
    def from_position(job: Job) -> Any:
        with (replay := Replay(request.app.state.catalogue, position)).searching():
            return work(job, replay)

    return from_position


def _streamed(request: Request, work: Callable[[Job], Any]) -> Response:
    """One JSON object a line. Closing the connection stops the search."""
    searches: Searches = request.app.state.searches

    async def lines() -> AsyncIterator[str]:
        async with contextlib.aclosing(searches.run(request, work)) as events:
            async for event in events:
                yield json.dumps(event) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


def _plain(values: MoveValues) -> dict[str, Any]:
    shown = ("name", "value_kind", "text", "standing", "line")
    moves = [{name: getattr(move, name) for name in shown} for move in values.moves]
    return vars(values) | {"moves": moves}
