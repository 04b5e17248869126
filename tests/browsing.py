"""Fixtures for a live server and a page in headless Chromium."""

import contextlib
import os
import shutil
import socket
import threading

import pytest

LOCAL_SCHEMES = ("file:", "data:", "blob:", "about:")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextlib.contextmanager
def serving(app):
    """Run `app` on a free loopback port, and give its address."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def server():
    """The address of `outplay serve` with the built-in games, without a final slash."""
    from outplay.web.app import create_app

    with serving(create_app()) as address:
        yield address


# Not for the session: while Playwright runs, other tests can't start an event loop.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        reason = "browser tests need Chromium: put it on PATH, or set CHROMIUM to its path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """A laptop's page. Any console error or outside request fails the test.

    A test that provokes a refusal lists its status, as in `page.expected_statuses.add(400)`.
    """
    problems, statuses = [], set()

    def on_console(message):
        expected = any(f"status of {status}" in message.text for status in statuses)
        if message.type == "error" and not expected:
            problems.append(f"console: {message.text} at {message.location['url']}")

    def on_outside_request(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.route(
        lambda url: not url.startswith(("http://127.0.0.1:", *LOCAL_SCHEMES)), on_outside_request
    )
    context.on("console", on_console)
    context.on("weberror", lambda error: problems.append(f"exception: {error.error}"))
    page = context.new_page()
    page.expected_statuses = statuses
    yield page
    context.close()
    assert not problems
