"""The page for typed trees: an editor, the stepper and practice."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from pydantic import BaseModel

from outplay import pictures
from outplay.errors import OptionError
from outplay.explaining.api import explain
from outplay.explaining.explanation import Explanation
from outplay.explaining.practice import check_marks, exercise
from outplay.explaining.render.page import MODULES, asset, content_policy
from outplay.explaining.render.scenes import bare_scene, search_scene
from outplay.explaining.trees import Branch, TreeError, one_line, read_tree

MOST_NODES_TO_CLICK = 600

router = APIRouter(prefix="/trees")


class Question(BaseModel):
    """A tree as typed, and how to search it."""

    tree: str
    algorithm: Literal["minimax", "alphabeta", "scout"] = "alphabeta"
    root: Literal["max", "min"] = "max"
    branching: int | None = None
    strict: bool = False
    fail_hard: bool = False
    right_to_left: bool = False

    def explained(self) -> Explanation:
        return explain(
            self.tree,
            self.algorithm,
            root=self.root,
            branching=self.branching,
            strict=self.strict,
            fail_hard=self.fail_hard,
            right_to_left=self.right_to_left,
        )


class Attempt(Question):
    values: dict[int, str]
    cuts: list[int]


def explanation_page(explanation: Explanation, others: Sequence[Explanation] = ()) -> Response:
    """The stepper, under a policy that allows its own inline script and no other."""
    policy = f"{content_policy()}; frame-ancestors 'self'"
    return HTMLResponse(
        pictures.html(explanation, others), headers={"content-security-policy": policy}
    )


def _answer(question: Question, reply: Callable[[Explanation], Any]) -> Response:
    try:
        return JSONResponse(reply(question.explained()))
    except TreeError as error:
        place = {"cause": error.cause, "line": error.line, "column": error.column}
        return JSONResponse({"error": str(error)} | place, 400)
    except OptionError as error:
        return JSONResponse({"error": str(error)}, 400)


@router.get("")
def page() -> Response:
    return FileResponse(Path(__file__).parent / "static" / "trees.html")


@router.get("/assets/{name}")
def stepper_asset(name: str) -> Response:
    if name not in (*MODULES, "stepper.css"):
        raise HTTPException(404)
    return Response(asset(name), media_type="text/javascript" if name in MODULES else "text/css")


@router.get("/exercise")
def random_exercise(seed: int) -> Response:
    return JSONResponse({"tree": exercise(seed)})


@router.post("/search")
def search(question: Question) -> Response:
    return _answer(question, search_scene)


@router.post("/bare")
def bare(question: Question) -> Response:
    def reply(explanation: Explanation) -> dict[str, Any]:
        if len(explanation.nodes) > MOST_NODES_TO_CLICK:
            raise OptionError(
                f"This tree has {len(explanation.nodes):,} nodes. Clicking and practice take up"
                f" to {MOST_NODES_TO_CLICK}; you can still type it and step through it."
            )
        scene = bare_scene(explanation)
        typed = _typed_names(read_tree(question.tree, question.branching))
        for node, name in zip(scene["nodes"], typed, strict=True):
            node["typed"] = name
        return scene

    return _answer(question, reply)


def _typed_names(branch: Branch) -> Iterator[str]:
    """The editor writes these back, and not the names that `explain` made up."""
    yield branch.name
    for child in branch.children:
        yield from _typed_names(child)


@router.post("/text")
def text(question: Question) -> Response:
    return _answer(question, lambda _: {"text": one_line(question.tree, question.branching)})


@router.post("/check")
def check(attempt: Attempt) -> Response:
    def reply(explanation: Explanation) -> dict[str, Any]:
        mistakes = check_marks(explanation, attempt.values, attempt.cuts)
        listed = [{"kind": m.kind, "node": m.node, "reason": m.reason} for m in mistakes]
        return {"mistakes": listed, "summary": None if mistakes else explanation.summary}

    return _answer(attempt, reply)


@router.post("/file/{kind}")
def file(kind: Literal["svg", "html"], question: Question) -> Response:
    write = pictures.svg if kind == "svg" else pictures.html
    return _answer(question, lambda explanation: {"text": write(explanation)})
