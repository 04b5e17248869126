"""However the rules are edited, the code in the cache is never that of the rules before."""

import copy
import random
import string
import sys
import warnings

import pytest
from compiler import edits

import outplay
from outplay import prepare
from outplay.errors import SlowRulesWarning
from outplay.introspect import references
from outplay.support import activity


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    outplay.solve(edits.load(tmp_path, edits.program([("constant", 1)])))  # loads the solver
    monkeypatch.setenv("OUTPLAY_CACHE_DIR", str(tmp_path / "cache"))
    for place in range(3):
        monkeypatch.setattr(string, f"n{place}", 0, raising=False)


def solved_as_in_cpython(game):
    played = copy.copy(game)
    played.play(1)
    with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
        solution = outplay.solve(game)
    assert solution.margin == played.payoff(0)
    return solution


@pytest.mark.parametrize("kind", edits.KINDS)
def test_each_kind_of_edit_is_seen(tmp_path, kind):
    before, after = (
        solved_as_in_cpython(edits.load(tmp_path, edits.program([(kind, number)])))
        for number in (3, 5)
    )
    assert before.margin != after.margin
    assert after.compiled or kind in ("logger", "own recipe", "shared rows")


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_never_meet_stale_code(tmp_path, seed):
    chooser = random.Random(seed)
    terms = [(kind, 1) for kind in chooser.sample(sorted(edits.KINDS), 3)]
    for _ in range(8):
        solved_as_in_cpython(edits.load(tmp_path, edits.program(terms)))
        place = chooser.randrange(len(terms))
        is_same_kind = chooser.random() < 0.7
        kind = terms[place][0] if is_same_kind else chooser.choice(sorted(edits.KINDS))
        terms[place] = kind, chooser.randint(1, 6)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("row", "T0[0][1] = 6"),
        ("enum attribute", "K0.A.worth = 6"),
        ("bound get", "f0.__self__[1] = 6"),
        ("bound method", "f0.__self__.n = 6"),
        ("function attribute", "f0.worth = 6"),
        ("keyword default", "f0.__kwdefaults__['n'] = 6"),
        ("metaclass", "M0.n = 6"),
        ("array", "V0[1] = 6"),
        ("namespace", "V0.n = 6"),
        ("computed name", "helper.w0b = 6"),
        ("library variable", "string.n0 = 6"),
    ],
)
def test_a_change_to_live_rules_is_seen(tmp_path, kind, change):
    game = edits.load(tmp_path, edits.program([(kind, 2)]))
    assert solved_as_in_cpython(game).margin == 2
    exec(change, vars(sys.modules[type(game).__module__]))
    assert solved_as_in_cpython(game).margin == 6


def test_rules_that_come_back_are_not_compiled_again(tmp_path):
    terms = [("enum attribute", 2), ("bound get", 3), ("computed name", 4)]
    for version in terms, terms[::-1], terms:
        compiling = activity.compile_meter().seconds
        solved_as_in_cpython(edits.load(tmp_path, edits.program(version)))
    assert activity.compile_meter().seconds == compiling


def test_code_that_the_fingerprint_missed_is_not_compiled(tmp_path, monkeypatch):
    whole = references.variables
    monkeypatch.setattr(
        references, "variables", lambda f: (pair for pair in whole(f) if pair[0] != "f0")
    )
    with pytest.warns(SlowRulesWarning, match="using f0, in which Outplay couldn't see a change"):
        assert not outplay.solve(edits.load(tmp_path, edits.program([("default", 2)]))).compiled


@pytest.mark.parametrize(
    "reading",
    [
        "int(open(PATH).read())",
        "int(pathlib.Path(PATH).read_text())",
        "int(numpy.loadtxt(PATH))",
    ],
)
def test_an_edit_to_data_read_at_import_is_seen(tmp_path, reading):
    data = tmp_path / "worth.txt"
    top = f"import pathlib\nPATH = {str(data)!r}\nN0 = {reading}"
    source = edits.program([("constant", 1)]).replace("N0 = 1", top)
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        for worth in 3, 5:
            data.write_text(str(worth))
            game = edits.load(tmp_path, source)
            assert solved_as_in_cpython(game).margin == worth
    assert type(edits.load(tmp_path, source)) is type(game)


def test_a_variable_named_like_an_attribute_is_no_part_of_the_rules(tmp_path):
    game = edits.load(tmp_path, edits.program([("constant", 2)]))
    rules, script = prepare.rules_for(game), sys.modules[type(game).__module__]
    for script.m in (1, 2, outplay.Scout(depth=2)):
        assert prepare.rules_for(game) is rules
