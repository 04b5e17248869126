import pytest

from outplay.gdl import kif
from outplay.gdl.sheet import read_sheet
from outplay.ggp.spelling import Speller


def speller(rules):
    read_sheet(text := f"(role X) (role o) (go Mark) {rules}", "")
    return Speller([form.term for form in kif.read(text, "")])


@pytest.mark.parametrize(
    ("rules", "move"),
    [
        ("(legal X (mark x))", "(mark x)"),
        ("(LEGAL X (Go))", "(Go)"),
        ("(sign X x) (<= (legal ?p (mark ?s)) (sign ?p ?s))", "(mark x)"),
        ("(<= (legal ?p (mark ?p)) (role ?p))", "(mark X)"),
        ("(init (has (f (x)))) (<= (legal X ?m) (true (has ?m)))", "(f (x))"),
        ("(a x) (<= (next ?s) (a ?s)) (<= (legal X (put ?s)) (or (true ?s) (b ?s)))", "(put x)"),
        ("(<= (next won) (does X (mark X))) (a x) (<= (legal X (mark ?s)) (a ?s))", "(mark x)"),
        ("(legal o (Wait)) (legal X wait)", "wait"),
    ],
)
def test_a_move_is_spelt_as_it_reaches_legal(rules, move):
    shouted = kif.folded(kif.read(move, "")[0].term)
    assert kif.written(speller(rules).move("x", shouted)) == move


def test_only_spellings_that_can_meet_are_a_clash():
    assert not speller("(legal X (mark x)) (<= (next x) (does ?p (mark x)))").clashes()
    assert speller("(a K) (b k) (<= c (a ?x) (b ?y) (distinct ?x ?y))").clashes() == "K and k"
    assert speller("(legal X go) (<= (next a) (does X (go)))").clashes() == "go and (go)"
