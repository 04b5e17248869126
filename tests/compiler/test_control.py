import itertools

from compiler.harness import agree, refusal

PAIRS = list(itertools.product(range(-1, 5), repeat=2))
LIMIT = 3


def test_loops_with_break_continue_and_else():
    def search(a, b):
        for i in range(a):
            if i == 1:
                continue
            j = i
            while j < 4:
                if i * j == b:
                    break
                j += 1
            else:
                continue
            break
        else:
            j = -1
        return i, j

    agree(search, PAIRS)


def evens(limit):
    n = 0
    while True:
        if n > limit:
            return
        yield n
        n += 2


def bracketed(limit):
    yield -1
    yield from evens(limit)
    yield None


def test_generators_interleave_with_their_consumer():
    def consume(a, b):
        log, shared = [], [a]

        def watch():
            for _ in range(3):
                yield shared[0]

        for seen in watch():
            shared[0] += b
            log.append(seen)
        for item in bracketed(a):
            if item == b:
                break
            log.append(item)
        return log

    agree(consume, PAIRS)


def test_closures_defaults_and_keywords():
    def outer(a, b):
        total = 0

        def add(amount, times=a, *, bonus=0):
            nonlocal total
            total += amount * times + bonus + LIMIT
            return total

        return add(b), add(1, 2), add(bonus=b, amount=2), (lambda *xs: xs[1:])(a, b, total)

    agree(outer, PAIRS)


def test_short_circuits_and_chains():
    def guarded(a, b):
        items = [10, 20]
        found = 0 <= a < len(items) and (value := items[a]) > 10 * b and value
        return found, (None if a < 1 else a) or b, a < b < 3 != a

    agree(guarded, PAIRS)


def test_handlers_and_cleanups():
    def careful(a, b):
        log = []
        for n in (a, b):
            try:
                log.append([1, 2, 3][n] // n)
            except LookupError:
                log.append(-1)
                continue
            else:
                if n == 2:
                    raise ValueError(n)
        return log

    agree(careful, PAIRS)


def test_what_does_not_compile_names_its_line_and_still_runs():
    def evaluated(a):
        return eval("a + 1")

    reason = refusal(evaluated, 1)
    assert f"test_control.py, line {evaluated.__code__.co_firstlineno + 1}" in reason
    assert "eval" in reason


def test_an_iterator_used_twice():
    def twice(a):
        items = (n for n in range(a))
        return sum(items), sum(items)

    agree(twice, [(4,), (0,)])


def test_a_zipped_generator_that_sees_the_loops_changes_is_not_compiled():
    def entangled(a):
        cells = [a, a, a]
        for index, seen in zip(range(3), (cells[0] for _ in range(3)), strict=True):
            cells[0] += seen + index
        return cells

    assert "shares changing data" in refusal(entangled, 1)
