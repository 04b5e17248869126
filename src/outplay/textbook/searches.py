"""Minimax, alpha-beta, Scout and max^n as the books give them, yielding each step.

Each returns an `Answer` for MAX. Inside the window (alpha, beta) its score is exact; at or below
alpha the true value is at most that, and at or above beta it is at least that.
"""

from collections.abc import Callable, Generator

from outplay.textbook.steps import Answer, Conventions, Kind, Path, Search, Step
from outplay.textbook.tree import HIGHEST, LOWEST, DiceNode, Node, PlayerNode, Score

USUAL = Conventions()


def minimax(node: Node, how: Conventions = USUAL, path: Path = ()) -> Search:
    yield Step(Kind.ENTER, path, node)
    if not node.branches:
        return (yield from _evaluate(node, path, LOWEST, HIGHEST))
    if isinstance(node, DiceNode) and node.rolls:
        return (yield from _expect(minimax, node, how, path))
    if hit := how.recall(node, path, LOWEST, HIGHEST):
        return (yield from _reuse(hit))

    best = Answer(LOWEST if node.maximising else HIGHEST)
    for index in how.order(node):
        score, _ = yield from minimax(node.child(index), how, (*path, index))
        if score > best.score if node.maximising else score < best.score:
            best = Answer(score, index)
        yield Step(Kind.UPDATE, path, node, score=best.score, children=(index,))

    how.remember(node, best, LOWEST, HIGHEST)
    yield Step(Kind.RETURN, path, node, score=best.score)
    return best


def alphabeta(
    node: Node,
    how: Conventions = USUAL,
    path: Path = (),
    alpha: Score = LOWEST,
    beta: Score = HIGHEST,
) -> Search:
    yield Step(Kind.ENTER, path, node, alpha, beta)
    if not node.branches:
        return (yield from _evaluate(node, path, alpha, beta))
    if isinstance(node, DiceNode) and node.rolls:
        return (yield from _expect(alphabeta, node, how, path))
    if hit := how.recall(node, path, alpha, beta):
        return (yield from _reuse(hit))

    window, order = (alpha, beta), how.order(node)
    best = Answer(LOWEST if node.maximising else HIGHEST)
    for searched, index in enumerate(order, start=1):
        score, _ = yield from alphabeta(node.child(index), how, (*path, index), alpha, beta)
        if node.maximising and score > best.score:
            best, alpha = Answer(score, index), max(alpha, score)
        elif not node.maximising and score < best.score:
            best, beta = Answer(score, index), min(beta, score)
        yield Step(Kind.UPDATE, path, node, alpha, beta, best.score, (index,))
        if how.cuts(alpha, beta):
            yield Step(Kind.CUT, path, node, alpha, beta, best.score, order[searched:])
            break

    best = how.reported(best, *window)
    how.remember(node, best, *window)
    yield Step(Kind.RETURN, path, node, *window, best.score)
    return best


def scout(
    node: Node,
    how: Conventions = USUAL,
    path: Path = (),
    alpha: Score = LOWEST,
    beta: Score = HIGHEST,
) -> Search:
    yield Step(Kind.ENTER, path, node, alpha, beta)
    if not node.branches:
        return (yield from _evaluate(node, path, alpha, beta))
    if isinstance(node, DiceNode) and node.rolls:
        return (yield from _expect(scout, node, how, path))
    if hit := how.recall(node, path, alpha, beta):
        return (yield from _reuse(hit))

    window, order = (alpha, beta), how.order(node)
    best = Answer(LOWEST if node.maximising else HIGHEST)
    for searched, index in enumerate(order, start=1):
        if searched == 1:
            score, _ = yield from scout(node.child(index), how, (*path, index), alpha, beta)
        else:
            score = yield from _test_then_measure(node, index, how, path, alpha, beta)
        if node.maximising and score > best.score:
            best, alpha = Answer(score, index), max(alpha, score)
        elif not node.maximising and score < best.score:
            best, beta = Answer(score, index), min(beta, score)
        yield Step(Kind.UPDATE, path, node, alpha, beta, best.score, (index,))
        if how.cuts(alpha, beta):
            yield Step(Kind.CUT, path, node, alpha, beta, best.score, order[searched:])
            break

    best = how.reported(best, *window)
    how.remember(node, best, *window)
    yield Step(Kind.RETURN, path, node, *window, best.score)
    return best


def maxn(node: Node, how: Conventions = USUAL, path: Path = ()) -> Search:
    """A value has a payoff for each player, and the mover takes the first that pays it most."""
    yield Step(Kind.ENTER, path, node)
    if not node.branches:
        return (yield from _evaluate(node, path, LOWEST, HIGHEST))
    if isinstance(node, DiceNode) and node.rolls:
        return (yield from _expect(maxn, node, how, path))

    assert isinstance(node, PlayerNode)
    best = Answer(LOWEST)
    for index in how.order(node):
        score, _ = yield from maxn(node.child(index), how, (*path, index))
        if best.best is None or score.value[node.player] > best.score.value[node.player]:
            best = Answer(score, index)
        yield Step(Kind.UPDATE, path, node, score=best.score, children=(index,))

    yield Step(Kind.RETURN, path, node, score=best.score)
    return best


def _test_then_measure(
    node: Node, index: int, how: Conventions, path: Path, alpha: Score, beta: Score
) -> Generator[Step, None, Score]:
    """Ask with a null window whether a later child is better, and only then by how much."""
    child, below = node.child(index), (*path, index)
    if node.maximising:
        null = alpha, alpha.next(+1, node.whole_values)
    else:
        null = beta.next(-1, node.whole_values), beta
    yield Step(Kind.PROBE, path, node, *null, children=(index,))
    score, _ = yield from scout(child, how, below, *null)

    better = score > alpha if node.maximising else score < beta
    rest = (score, beta) if node.maximising else (alpha, score)
    if better and not how.cuts(*rest):
        yield Step(Kind.RESEARCH, path, node, *rest, score, (index,))
        score, _ = yield from scout(child, how, below, *rest)
    return score


def _expect(
    search: Callable[[Node, Conventions, Path], Search], node: Node, how: Conventions, path: Path
) -> Search:
    """Expectiminimax: every roll counts, so each is searched with an open window."""
    assert isinstance(node, DiceNode)
    values = {}
    for index in how.order(node):
        values[index] = (yield from search(node.child(index), how, (*path, index))).score.value
    score = Score(0, node.average([values[index] for index in sorted(values)]))
    yield Step(Kind.RETURN, path, node, score=score)
    return Answer(score)


def _reuse(hit: Step) -> Search:
    assert hit.score is not None
    yield hit
    return Answer(hit.score)


def _evaluate(leaf: Node, path: Path, alpha: Score, beta: Score) -> Search:
    score = Score(0, leaf.value())
    yield Step(Kind.EVALUATE, path, leaf, alpha, beta, score)
    return Answer(score)
