import contextlib
import json
import time

import httpx
import pytest
from browsing import serving

import outplay
from outplay.web import searches
from outplay.web.app import create_app
from outplay.web.catalogue import Catalogue
from outplay.web.guards import MAX_REQUEST_BYTES

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")

ENDLESS = {"game": "connect4", "time": searches.MAX_SECONDS}


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        yield client


def outcome(client, path, **body):
    return json.loads(client.post(f"/api/{path}", json=body).text.splitlines()[-1])


def wait_until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@contextlib.contextmanager
def listening(client, path, body, until):
    """A page that stays open, once it has heard `until`."""
    with client.stream("POST", f"/api/{path}", json=body) as response:
        lines = response.iter_lines()
        assert any(until in line for line in lines)
        yield lines


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_only_our_own_pages_are_answered(client, headers, status):
    assert client.get("/api/catalogue", headers=headers).status_code == status


def test_a_server_told_its_name_answers_to_it():
    with serving(create_app(host="classroom.test")) as address:
        for name, status in {"classroom.test": 200, "other.test": 403}.items():
            assert httpx.get(address, headers={"Host": name}, trust_env=False).status_code == status


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413)])
def test_a_requests_size_is_limited(client, chunked, excess, status):
    body = b'{"game": "pig"}'.ljust(MAX_REQUEST_BYTES + excess)
    content = iter([body[:9], body[9:]]) if chunked else body
    headers = {"Content-Type": "application/json"}
    assert client.post("/api/position", content=content, headers=headers).status_code == status


def test_a_request_cannot_name_a_file(client, tmp_path):
    ran, file = tmp_path / "ran", tmp_path / "unnamed.py"
    file.write_text(f"open({str(ran)!r}, 'w')")
    for body in (
        {"game": str(file)},
        {"game": "pig", "player": str(file)},
        {"game": "pig", "player": f"scout:estimate={file}:f"},
        {"game": "pig", "estimate": f"{file}:f"},
        {"game": "pig", "options": {"estimate": f"{file}:f"}},
    ):
        assert "error" in outcome(client, "move", **body)
    assert not ran.exists()


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"time": 31}, "time: Input should be less than or equal to 30"),
        ({"threads": 64}, "threads: Extra inputs"),
        ({"player": "scout:memory=9999"}, "has no player"),
        ({"options": {"size": "20"}}, "size must be from 1 to 19"),
        ({"options": {"size": "big"}}, "size must be a whole number"),
        ({"game": "heap", "options": {"stones": "5"}}, "no option 'stones'"),
        ({"moves": ["a1", "a1"]}, "move 2: 'a1' is not legal"),
        ({"moves": ["a1"] * 10_001}, "at most 10000"),
    ],
)
def test_bad_requests_are_explained(client, body, complaint):
    assert complaint in outcome(client, "move", **{"game": "hex"} | body)["error"]


def test_a_bot_named_at_the_start_plays(client):
    assert outcome(client, "move", game="heap", player="Last") == {"result": "<b>take, & 2%</b>"}


def test_an_error_that_a_search_meets_has_its_line_and_moves(client):
    error = outcome(client, "move", game="faulty", moves=["t1"], player="minimax")["error"]
    assert "ZeroDivisionError" in error and "heaps.py, line 31" in error
    assert "Play started from the moves: t1" in error


@pytest.mark.parametrize("path", ["analysis", "move"])
def test_a_search_blocks_nobody_and_ends_with_its_page(client, app, path):
    jobs = app.state.searches.jobs
    assert "result" in outcome(client, path, **ENDLESS | {"time": 0.01})  # compiled by now
    with client.stream("POST", f"/api/{path}", json=ENDLESS):
        wait_until(lambda: jobs)
        (job,) = jobs
        assert "result" in outcome(client, "move", game="connect4", time=0.01)
        assert job in jobs
    wait_until(lambda: not jobs)
    assert job.stop.is_set()


def test_rules_that_do_not_compile_take_turns(client, app):
    slow = ENDLESS | {"game": "slow"}
    with contextlib.ExitStack() as first:
        first.enter_context(listening(client, "analysis", slow, "progress"))
        with listening(client, "move", slow | {"time": 0.01}, "one at a time") as second:
            first.close()
            assert "result" in list(second)[-1]
    wait_until(lambda: not app.state.searches.jobs)


def test_searches_past_the_limits_wait_and_are_then_refused(monkeypatch):
    monkeypatch.setattr(searches, "MAX_RUNNING", 1)
    monkeypatch.setattr(searches, "MAX_WAITING", 1)
    with (
        serving(create_app()) as address,
        httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
        listening(client, "analysis", ENDLESS, "progress"),
        listening(client, "analysis", ENDLESS, "Waiting for other searches"),
    ):
        assert "too many searches" in outcome(client, "analysis", **ENDLESS)["error"]


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ({"position": "{"}, "Invalid JSON"),
        ({"position": '{"game": "<b>"}'}, "no game &#x27;&lt;b&gt;"),
        ({"position": '{"game": "pig"}', "depth": 99}, "depth:"),
    ],
)
def test_a_failed_explanation_is_a_page_that_says_why(client, query, complaint):
    response = client.get("/explain", params=query)
    assert response.status_code == 400 and complaint in response.text


def test_a_learnt_estimate_serves_the_game_that_it_is_for(tmp_path):
    file = str(tmp_path / "e.npz")
    outplay.learn("connect4", None, file, games=2_000, match=False)
    catalogue = Catalogue(estimates=[file])
    assert file in repr(catalogue.player("scout", 1, outplay.load("connect4")))
    assert file not in repr(catalogue.player("scout", 1, outplay.load("connect4:width=5")))
    with (
        serving(create_app(catalogue)) as server,
        httpx.Client(base_url=server, timeout=120, trust_env=False) as client,
    ):
        assert "result" in outcome(client, "move", game="connect4", time=0.05)
        moves = outcome(client, "analysis", game="connect4", time=0.3)["result"]["moves"]
    assert moves[0]["value_kind"] == "reward"  # the game's own estimate would give a guess

    outplay.learn("connect4:width=5", None, file, games=1, resume=False, match=False)
    with pytest.raises(outplay.OptionError, match="other rules"):
        Catalogue(estimates=[file])
