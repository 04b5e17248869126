"""The page for typed trees: an editor, the stepper and practice."""

import base64
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from pydantic import BaseModel

from outplay import pictures
from outplay.drawing.files import converted
from outplay.errors import OptionError
from outplay.explaining.api import explain
from outplay.explaining.explanation import Explanation
from outplay.explaining.options import Algorithm, Options
from outplay.explaining.practice import check_marks, exercise
from outplay.explaining.render.page import MODULES, asset, content_policy
from outplay.explaining.render.scenes import bare_scene, search_scene
from outplay.explaining.trees import Branch, TreeError, read_tree, written
from outplay.explaining.worksheets import worksheet

MOST_NODES_TO_CLICK = 600

router = APIRouter(prefix="/trees")


class Search(BaseModel):
    """The form's settings. Those that the algorithm doesn't take are ignored."""

    algorithm: Algorithm = "alphabeta"
    root: Literal["max", "min"] = "max"
    strict: bool = False
    fail_hard: bool = False
    right_to_left: bool = False
    players: int | None = None
    rounds: int | None = None
    policy: str | None = None
    exploration: float | None = None
    prior: str | None = None
    seed: int | None = None

    def options(self) -> Options:
        options = Options(right_to_left=self.right_to_left)
        if self.algorithm in ("maxn", "mcts"):
            options["players"] = self.players
        else:
            options |= Options(strict=self.strict, fail_hard=self.fail_hard)
        if self.algorithm == "mcts":
            options |= Options(rounds=self.rounds, policy=self.policy, seed=self.seed)
            options["exploration"] = self.exploration
            options["prior"] = self.prior if self.policy == "past" else None
        if not self.has_vectors:
            options["root"] = self.root
        return options

    @property
    def has_vectors(self) -> bool:
        return self.algorithm == "maxn" or (self.algorithm == "mcts" and self.players is not None)


class Question(Search):
    """A tree as typed, and how to search it."""

    tree: str
    branching: int | str | None = None

    @functools.cached_property
    def branch(self) -> Branch:
        players = self.options().get("players")
        return read_tree(self.tree, self.branching, vectors=self.has_vectors, players=players)

    @property
    def typed_root(self) -> str | None:
        """The tree's own word for who moves first, which counts for more than the form's."""
        return self.branch.kind if self.branch.kind in ("max", "min") else None

    def explained(self) -> Explanation:
        options = self.options() | Options(branching=self.branching)
        if self.typed_root:
            options["root"] = None
        return explain(self.tree, self.algorithm, **options)

    def unmarked(self) -> Explanation:
        """The same tree, by a search that leaves nothing out."""
        algorithm = "maxn" if self.has_vectors else "minimax"
        players = self.options().get("players")
        return self.model_copy(update={"algorithm": algorithm, "players": players}).explained()


class Exercises(Search):
    number: int = 0
    dice: bool = False


class Attempt(Question):
    values: dict[int, str]
    cuts: list[int]


def explanation_page(explanation: Explanation, others: Sequence[Explanation] = ()) -> Response:
    """The stepper, under a policy that allows its own inline script and no other."""
    policy = f"{content_policy()}; frame-ancestors 'self'"
    return HTMLResponse(
        pictures.html(explanation, others), headers={"content-security-policy": policy}
    )


def without_flags(message: str) -> str:
    """A page has fields where the command line has flags."""
    return re.sub(r" \(--[\w-]+\)", "", message)


def _answer(reply: Callable[[], Any]) -> Response:
    try:
        return JSONResponse(reply())
    except TreeError as error:
        place = {"cause": error.cause, "line": error.line, "column": error.column}
        return JSONResponse({"error": without_flags(str(error))} | place, 400)
    except OptionError as error:
        return JSONResponse({"error": without_flags(str(error))}, 400)


@router.get("")
def page() -> Response:
    return FileResponse(Path(__file__).parent / "static" / "trees.html")


@router.get("/assets/{name}")
def stepper_asset(name: str) -> Response:
    if name not in (*MODULES, "stepper.css"):
        raise HTTPException(404)
    return Response(asset(name), media_type="text/javascript" if name in MODULES else "text/css")


@router.get("/exercise")
def random_exercise(seed: int, players: int | None = None, wins: bool = False) -> Response:
    shape = (3, 2) if players or wins else (3, 3)
    return _answer(lambda: {"tree": exercise(seed, *shape, players=players, wins=wins)})


@router.post("/search")
def search(question: Question) -> Response:
    return _answer(lambda: search_scene(question.explained()) | {"root": question.typed_root})


@router.post("/bare")
def bare(question: Question) -> Response:
    def reply() -> dict[str, Any]:
        explanation = question.unmarked()
        if len(explanation.nodes) > MOST_NODES_TO_CLICK:
            raise OptionError(
                f"This tree has {len(explanation.nodes):,} nodes. Clicking and practice take up"
                f" to {MOST_NODES_TO_CLICK}; you can still type it and step through it."
            )
        scene = bare_scene(explanation)
        for node, branch in zip(scene["nodes"], _depth_first(question.branch), strict=True):
            # The editor writes these back, and not what `explain` made up.
            node["typed"] = branch.name
            node["fields"] = {"type": branch.kind or None, "odds": branch.odds}
            node["fields"]["predicates"] = branch.predicates or None
        return scene | {"root": question.typed_root}

    return _answer(reply)


def _depth_first(branch: Branch) -> Iterator[Branch]:
    yield branch
    for child in branch.children:
        yield from _depth_first(child)


@router.post("/text")
def text(question: Question) -> Response:
    return _answer(lambda: {"text": written(question.branch)})


@router.post("/check")
def check(attempt: Attempt) -> Response:
    def reply() -> dict[str, Any]:
        explanation = attempt.explained()
        mistakes = check_marks(explanation, attempt.values, attempt.cuts)
        listed = [{"kind": m.kind, "node": m.node, "reason": m.reason} for m in mistakes]
        return {"mistakes": listed, "summary": None if mistakes else explanation.summary}

    return _answer(reply)


@router.post("/file/{kind}")
def file(
    kind: Literal["svg", "html", "png", "pdf"], asked: Question, question: bool = False
) -> Response:
    def reply() -> dict[str, str]:
        if kind == "html":
            return {"text": asked.explained().html()}
        picture = asked.explained().svg(question=question)
        return {"text": picture} if kind == "svg" else _binary(converted(picture, f".{kind}"))

    return _answer(reply)


@router.post("/worksheet")
def worksheet_file(asked: Exercises, answers: bool = False) -> Response:
    def reply() -> dict[str, str]:
        options = {name: value for name, value in asked.options().items() if name != "seed"}
        sheet = worksheet(asked.algorithm, seed=asked.number, dice=asked.dice, **options)  # type: ignore[arg-type]
        return _binary(sheet._printed(".pdf", answers))

    return _answer(reply)


def _binary(content: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(content).decode()}
