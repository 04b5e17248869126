"""The application: its pages, its files and its guards."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from outplay.support import activity
from outplay.web import play, trees
from outplay.web.catalogue import Catalogue
from outplay.web.guards import Guards
from outplay.web.searches import Searches

STATIC = Path(__file__).parent / "static"


def create_app(catalogue: Catalogue | None = None, *, host: str = "127.0.0.1") -> FastAPI:
    # FastAPI's generated documentation would load scripts from a CDN.
    app = FastAPI(openapi_url=None, lifespan=_announcing_compilation)
    app.state.catalogue = catalogue or Catalogue()
    app.state.searches = Searches()
    app.add_middleware(Guards, host=host)
    app.add_exception_handler(RequestValidationError, _refuse_malformed)
    app.add_exception_handler(ValidationError, _refuse_malformed)
    app.add_api_route("/", _play_page)
    app.include_router(play.router)
    app.include_router(trees.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


async def _play_page() -> Response:
    return FileResponse(STATIC / "play" / "index.html")


@contextlib.asynccontextmanager
async def _announcing_compilation(app: FastAPI) -> AsyncIterator[None]:
    activity.show_with(app.state.searches.announce)
    try:
        yield
    finally:
        activity.show_with(None)


async def _refuse_malformed(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError | ValidationError)
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"] if part not in ("body", "query"))
    message = f"{place or 'the request'}: {first['msg']}"
    if request.method == "GET":
        return play.error_page(message)
    return JSONResponse({"error": message}, 400)
