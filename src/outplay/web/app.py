"""The application: its pages, its files and its guards."""

import importlib
import importlib.util
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from outplay.web.guards import Guards

STATIC = Path(__file__).parent / "static"


def create_app(*, host: str = "127.0.0.1") -> FastAPI:
    app = FastAPI(openapi_url=None)  # the generated documentation would load scripts from a CDN
    app.add_middleware(Guards, host=host)
    if importlib.util.find_spec("outplay.web.trees"):
        app.include_router(importlib.import_module("outplay.web.trees").router)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
