"""Reading sheets: variations, mistakes and limits."""

import os
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import outplay
from outplay import OutplayError, RulesError, SlowRulesWarning
from outplay.gdl import building, kif
from outplay.gdl.game import GdlGame
from outplay.gdl.sheet import read_sheet

EXAMPLES = Path(__file__).parents[2] / "examples"
STONES = (EXAMPLES / "stones.kif").read_text()
SMALL = "(role r)\n(legal r go)\n(next done)\n(<= terminal (true done))\n"


@pytest.mark.parametrize(
    "data",
    [
        STONES.encode("utf-8-sig"),
        STONES.encode("utf-16"),
        STONES.replace("\n", "\r\n").encode(),
        STONES.replace("\n", "\r").encode(),
        STONES.upper().encode(),
        STONES.replace("(", "(\t ").replace("\n", " \n\n").encode(),
        STONES.replace("(take ?k)) (true", "(Take ?K)) (true").encode(),
        STONES.replace("terminal", "(terminal)").encode(),
        ("; caf\xe9\n" + STONES).encode("cp1252"),
    ],
)
def test_ordinary_variations_are_the_same_game(data, tmp_path):
    (path := tmp_path / "Stones.KIF").write_bytes(data)
    solution = outplay.solve(outplay.load(path))
    assert (solution.margin, solution.plies, solution.best.lower()) == (100, 5, "(take 2)")


@pytest.mark.parametrize(
    ("addition", "complaint"),
    [
        ("(goal r 1))", r"line 5: this \) closes nothing"),
        ("(goal r\n(f 1)", r"line 5: a \( on this line is never closed"),
        ("(<= p (q 1)\n(<= r p))", r"line 5: `<=` must begin a rule"),
        ("(goal r ?x)", r"line 5: the variable \?x in \(goal r \?x\) is unsafe"),
        ("(<= p (not (q ?x)))", r"line 5: the variable \?x .* is unsafe"),
        ("(<= (p ?x) (or (q ?x) s))", r"line 5: the variable \?x .* is unsafe"),
        ("(<= (sees r 1) p)", "line 5: `sees` is GDL-II"),
        ("(<= (goal r 1) (does r go))", "line 5: `goal` can't depend on `does`"),
        ("(<= (init a) (true b))", "line 5: `init` can't depend"),
        ("(<= (true a) p)", "line 5: `true` can be a condition"),
        ("(legal go)", "line 5: `legal` takes 2 arguments"),
        ("(<= (role s) p)", "line 5: a role must be a plain fact"),
        ("()", r"line 5: \(\) must begin with a name"),
        ("(<= p ?x)", "line 5: .* a relation is needed"),
        ("(n 0) (<= (n (s ?x)) (n ?x))", "line 5: this recursion .* never ends"),
        ("(<= (goal r 1) p)\n(<= p (not q))\n(<= q (not p))", "line [67]: [pq] depends on its own"),
        ("(a\0b)", "line 5: the character"),
        ("(" * 200, "line 5: brackets nest over 100 deep"),
        ("(<= p" + " (or a b)" * 40 + ")", "line 5: its `or`s stand for over 10,000"),
        pytest.param(" " * 2_000_000, "over 2,000,000 characters", id="huge"),
        ("".join(f"(role r{n})" for n in range(20)), "line 5: there are over 16 roles"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(addition, complaint):
    with pytest.raises(RulesError, match=f"^mine.kif.*{complaint}"):
        GdlGame(SMALL + addition, "mine.kif")


def test_a_sheet_needs_a_role():
    with pytest.raises(RulesError, match="there is no role"):
        GdlGame("; nothing\n")


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (SMALL, "r has no goal in a terminal state"),
        (SMALL + "(goal r 1) (goal r 2)", "r has several goals at once: 1, 2"),
        (SMALL + "(goal r high)", "high, which is not a number"),
        ("(role r) (<= (legal r go) (not (true done))) (next done)", "r has no legal move"),
    ],
)
def test_a_bad_state_is_shown_with_its_moves(text, complaint, compile):
    with pytest.raises(RulesError, match=f"{complaint}.*The state is done") as caught:
        outplay.solve(GdlGame(text), compile=compile)
    assert list(outplay.errors.moves_before(caught.value)) == ["go"]
    assert complaint in outplay.check(GdlGame(text), games=1).problems[0]


def test_a_sheet_cannot_speak_to_clingo(tmp_path):
    secret = tmp_path / "secret.lp"
    secret.write_text("this is not a program")
    names = [f'#include"{secret}".', "#script", "@f", "a.:-b", '"', "%*", "not", "X", "-1"]
    moves = "".join(f"(legal r (say {name}))" for name in names)
    game = GdlGame(f"{SMALL}(goal r 1){moves} (#script python) #end.")
    assert set(game.legal_moves()) == {"go", *(f"(say {name})" for name in names)}


def test_a_sheet_that_does_not_ground_still_plays(monkeypatch):
    monkeypatch.setattr(building, "MAX_SECONDS", 2)
    counter = """(role r) (init (count z)) (legal r up) (legal r down) (goal r 7)
        (<= (next (count (s ?m ?n))) (true (count ?n)) (does r ?m))
        (<= terminal (true (count (s ?a (s ?b z)))))"""
    with pytest.warns(SlowRulesWarning, match="doesn't ground within 2 s"):
        game = GdlGame(counter)
    solution = outplay.solve(game)
    assert (solution.margin, solution.plies, solution.compiled) == (7, 2, False)


def test_a_sheet_that_cannot_even_start_is_refused(monkeypatch):
    monkeypatch.setattr(building, "MAX_SECONDS", 1)
    endless = "(n 0) (k 1) (k 2) (<= (n (s ?k ?x)) (n ?x) (k ?k)) (<= (goal r 1) (n ?x))"
    with pytest.raises(RulesError, match=r"even for its first state alone|too deep"):
        GdlGame(SMALL + endless)


symbols = st.text("ab?-+<=1X", min_size=1, max_size=3)
terms = st.recursive(symbols, lambda inner: st.lists(inner, max_size=4).map(tuple), max_leaves=20)


@given(st.lists(terms, max_size=5))
def test_what_is_written_reads_back(written):
    forms = kif.read(" ; a comment )\n".join(map(kif.written, written)), "")
    assert forms == [(term, line) for line, term in enumerate(written, 1)]


def test_damaged_sheets_are_read_or_refused_with_a_reason():
    chooser, refused = random.Random(0), 0
    sheets = [path.read_text() for path in sorted(EXAMPLES.glob("*.kif"))]
    pieces = [
        "(",
        ")",
        "()",
        "?",
        "?x",
        "<=",
        "not",
        "or",
        "and",
        "distinct",
        "role",
        "true",
        ";",
        "\n",
        "\x00",
        "\ufeff",
        "(or)",
        "(not)",
        "(<=)",
    ]
    rounds = int(os.environ.get("OUTPLAY_FUZZ_ROUNDS", "1500"))
    for _ in range(rounds):
        tokens = chooser.choice(sheets).replace("(", " ( ").replace(")", " ) ").split(" ")
        for _ in range(chooser.randint(1, 3)):
            place = chooser.randrange(len(tokens))
            new = chooser.choice([[], [chooser.choice(pieces)], [chooser.choice(tokens)]])
            tokens[place : place + chooser.randint(0, 2)] = new
        try:
            read_sheet(" ".join(tokens), "damaged")
        except OutplayError as error:
            assert str(error).startswith("damaged")
            refused += 1
    assert 0.2 * rounds < refused < 0.95 * rounds
