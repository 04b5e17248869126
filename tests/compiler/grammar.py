"""The pieces of random programs. `<kind>` is a hole, and `$name` a variable that may be state.

A `<statement>` reads a set only in ways that don't depend on its order, so it should compile.
"""

from compiler import grammar_arrays, grammar_library, grammar_objects, grammar_protocols

PREAMBLE = """\
import bisect, copy, enum, functools, heapq, itertools, math, operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from typing import NamedTuple

TABLE = [3, -1, 4, 1, -5, 9]
NAMES = {"a": 1, "bc": 2, "": -3}

class Suit(enum.Enum):
    RED = 0
    GREEN = 1
    BLUE = 2

class Rank(enum.IntEnum):
    LOW = -1
    HIGH = 2

class Point(NamedTuple):
    x: int
    y: int

@dataclass(frozen=True, order=True)
class Card:
    rank: int
    name: str = "a"

@dataclass
class Pile:
    top: int
    below: list

    def push(self, value):
        self.below.append(self.top)
        self.top = value
        return len(self.below)

    @property
    def total(self):
        return self.top + sum(self.below)

def fold(values, start=0):
    return start if not values else values[0] - fold(values[1:], start)

def countdown(n):
    if n > 0:
        yield n
        yield from countdown(n - 2)

def running(values):
    total = 0
    for value in values:
        if value == 2:
            return
        total += value
        yield total

def shape(value):
    match value:
        case None | False:
            return -1
        case int(n) if n > 2:
            return n
        case "a" | Suit.RED:
            return -2
        case Point(x, 0) | Card(rank=x):
            return x
        case [first, *rest]:
            return len(rest)
        case {1: found}:
            return found
    return 0
"""

# Each variable's first value as state, and as a temporary.
VARIABLES = {
    "n": ("1", "a"),
    "big": ("1 << 66", "w"),
    "f": ("0.5", "x"),
    "text": ("'ab'", "s"),
    "maybe": ("None", "o"),
    "mixed": ("None", "m"),
    "pair": ("(0, 1)", "(a, b)"),
    "row": ("(1, 2)", "t"),
    "xs": ("[2, 0, 1]", "[*t, a]"),
    "ys": ("[]", "[b, 1]"),
    "cells": ("[None, 'a', 1]", "[m, o, s]"),
    "words": ("['a', 'bc']", "[s, 'a']"),
    "grid": ("[[0, 1], [2, 3]]", "[[a, b], list(t)]"),
    "seen": ("{1, 2}", "{a, *t}"),
    "spots": ("{(0, 1)}", "{(a, b), (0, 1)}"),
    "frozen": ("frozenset({0, 3})", "frozenset(t)"),
    "table": ("{1: 2, 0: 5}", "{a: b, 1: 2}"),
    "index": ("{'a': None, (0, 1): 2}", "{m: o, s: a}"),
    "groups": ("defaultdict(list)", "defaultdict(list, {a: [b]})"),
    "tally": ("Counter([1, 1, 2])", "Counter(t)"),
    "queue": ("deque([1, 2])", "deque(t)"),
    "recent": ("deque([0], maxlen=3)", "deque(t, maxlen=3)"),
    "suit": ("Suit.RED", "Suit(a % 3)"),
    "point": ("Point(0, 1)", "Point(b, a)"),
    "card": ("Card(1)", "Card(a, s)"),
    "pile": ("Pile(0, [])", "Pile(a, [b])"),
}

ARGUMENTS = {
    "a": (0, 1, 2, 3, -1, -2, 5),
    "b": (0, 1, 2, -1, -3, 4, 7),
    "w": (0, -1, 255, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), 2**64, -(2**70) - 3, 2**100 + 7),
    "x": (0.0, -0.0, 0.5, -2.5, 3.0, 0.1, 1e18, -7.25),
    "s": ("", "a", "bc", "a b", "Ab1", "12", " a,a"),
    "o": (None, None, 0, 1, -2),
    "m": (None, 1, True, 1.0, "a", (0, 1), -2, ()),
    "t": ((), (1,), (2, 0), (3, 1, 1), (0, -1, 2, 5), (9, 1, 17, 2)),
}


def _options(text):
    return [option.strip() for line in text.splitlines() for option in line.split(" ; ") if line]


# The options that fill a hole once the program is deep enough.
LEAVES = {
    "small": "a ; b ; a ; b ; 0 ; 1 ; 2 ; -1 ; 3",
    "int": "a ; b ; $n ; 1 ; -2 ; 7",
    "wide": "w ; w ; $big ; a ; 2**63 ; -2**64 ; 0xFFFFFFFFFFFFFFFF ; 2**32",
    "float": "x ; $f ; 0.25 ; -1.5",
    "bool": "(a < b) ; (o is None) ; (a == 1)",
    "str": "s ; s ; $text ; 'a' ; '' ; 'bc' ; ' ' ; 'ab'[a % 2]",
    "maybe": "o ; $maybe ; None ; a",
    "key": "m ; $mixed ; o ; s ; a ; (a, b) ; $suit ; $card ; $point ; x",
    "pair": "(a, b) ; $pair ; $point ; (0, 1)",
    "tuple": "t ; $row ; (a, b, 1) ; ()",
    "list": "$xs ; $xs ; $ys ; [a, b] ; list(t) ; $pile.below",
    "strs": "$words ; [s, 'x']",
    "set": "$seen ; $seen ; $frozen ; set(t) ; {a, b} ; {1, 2}",
    "dict": "$table ; $table ; {a: 1, b: 2} ; $tally",
    "deque": "$queue ; $recent",
    "ints": "t ; $xs ; range(a) ; $queue ; $table ; TABLE ; $row",
    "slice": "a: ; :b ; a:b ; ::-1 ; : ; 1: ; :-1 ; ::2 ; a::b ; b:a:-1",
    "function": "abs ; (lambda v: -v) ; (lambda v: v % 2) ; (lambda v: v * a) ; (lambda v: v > b)",
    "order": "< ; <= ; > ; >= ; == ; !=",
    "equal": "== ; !=",
    "arithmetic": "+ ; - ; * ; // ; %",
    "bitwise": "& ; | ; ^",
    "algebra": "& ; | ; ^ ; -",
    "best": "min ; max",
    "value": "a ; m ; s ; $xs ; $suit",
    "statement": "$n += a ; $xs.append(b) ; $seen.add(a) ; $table[a] = b ; $queue.append(a)",
}

BRANCHES = {
    "small": "(<int> % 4) ; (<int> % 5 - 2) ; len(<list>) ; <bool> ; a ; b ; Rank.HIGH",
    "int": """
(<int> <arithmetic> <int>) ; (<int> <bitwise> <int>) ; (-<int>) ; (~<int>) ; abs(<int>)
(<int> << <small>) ; (<int> >> <small>) ; (<small> ** (<int> % 4)) ; <best>(<int>, <int>)
(<int> if <bool> else <int>) ; (<maybe> or <int>) ; (<maybe> + 1) ; (<bool> + <bool>)
(<wide> % 11) ; (<wide>).bit_length() ; (<wide>).bit_count() ; (<wide> >> 62 & 7)
len(<list>) ; len(<set>) ; len(<dict>) ; len(<str>) ; len(<deque>) ; len(range(<small>, 5, <small>))
<list>[<small>] ; <tuple>[<small>] ; <deque>[<small>] ; <dict>[<small>] ; TABLE[<int>]
$grid[<small>][<small>] ; NAMES[<str>] ; NAMES.get(<str>, 0) ; <dict>.get(<int>, <int>)
<list>.pop() ; <list>.pop(<small>) ; <deque>.pop() ; <deque>.popleft() ; <dict>.pop(<small>)
<dict>.pop(<int>, <int>) ; <dict>.setdefault(<int>, <int>) ; $pile.push(<int>) ; $pile.total
<list>.index(<int>) ; <list>.count(<int>) ; <tuple>.index(<int>, <small>) ; <deque>.count(<int>)
sum(<ints>) ; sum(<set>) ; <best>(<ints>) ; <best>(<set>, default=<int>) ; math.prod(<tuple>)
<best>(<ints>, key=<function>) ; next(iter(<ints>)) ; next((v for v in <ints> if v > <int>), -1)
functools.reduce(lambda p, q: p * 2 - q, <ints>) ; functools.reduce(operator.xor, <ints>, <int>)
<str>.find(<str>) ; <str>.rfind(<str>) ; <str>.count(<str>) ; <str>.index(<str>) ; ord(<str>)
int(<float>) ; round(<float>) ; math.floor(<float>) ; math.ceil(<float>) ; int(str(<int>))
math.gcd(<int>, <int>) ; math.isqrt(<int>) ; math.comb(<small>, <small>) ; pow(<int>, 3, <int>)
fold(<list>, <int>) ; shape(<value>) ; <pair>[<small>] ; $point.y ; $card.rank ; $suit.value
((k := <int>) * k) ; (lambda p, q=<int>: p - q)(<int>) ; bisect.bisect(sorted(<ints>), <int>)
functools.partial(operator.sub, <int>)(<int>) ; $cells.count(<key>) ; $cells.index(<key>)
""",
    "wide": """
(<wide> <arithmetic> <wide>) ; (<wide> <bitwise> <wide>) ; (<wide> <arithmetic> <int>) ; (~<wide>)
(<wide> << <int> % 70) ; (<wide> >> <int> % 140) ; (1 << <int> % 130) ; (-<wide>) ; abs(<wide>)
<best>(<wide>, <wide>) ; (<wide> & -<wide>) ; divmod(<wide>, <wide>)[<bool>] ; int(<float>)
sum(1 << v % 90 for v in <ints>) ; (<wide> if <bool> else <int>) ; (<wide> & 2**64 - 1)
""",
    "float": """
(<float> <arithmetic> <float>) ; (<float> <arithmetic> <int>) ; (<int> / <int>) ; (-<float>)
(<float> / <float>) ; (<wide> / <int>) ; float(<wide>) ; abs(<float>) ; math.sqrt(<float>)
<best>(<float>, <int>) ; sum(v / 10 for v in <ints>) ; (<float> ** 2) ; round(<float>, 1)
math.copysign(<float>, <float>) ; math.hypot(<int>, <int>) ; (<float> + <wide>) ; (2 ** <small>)
""",
    "bool": """
(<int> <order> <int>) ; (<int> <order> <int> <order> <int>) ; (<wide> <order> <wide>)
(<wide> <order> <float>) ; (<str> <order> <str>) ; (<list> <order> <list>) ; (<set> <order> <set>)
(<tuple> <order> <tuple>) ; (<pair> <order> <pair>) ; (<maybe> <order> <int>) ; (not <value>)
(<value> <equal> <value>) ; (<key> <equal> <key>) ; (<dict> <equal> <dict>) ; (<maybe> is None)
(<deque> <equal> <deque>) ; (<list> is <list>) ; (<bool> and <bool>) ; (<bool> or <bool>)
(<int> in <ints>) ; (<key> in <set>) ; (<key> in $index) ; (<key> not in $cells) ; (<str> in <str>)
(<pair> in $spots) ; (<pair> in <dict>.items()) ; (<str> in <strs>) ; (<bool> <bitwise> <bool>)
any(v > <int> for v in <ints>) ; all(<ints>) ; <set>.isdisjoint(<ints>) ; <set>.issubset(<ints>)
<str>.startswith(<str>) ; <str>.endswith((<str>, 'c')) ; <str>.isdigit() ; <str>.isupper()
isinstance(<value>, int) ; isinstance(<value>, (str, tuple)) ; ($suit is Suit.BLUE)
($card <order> Card(<int>, <str>)) ; ($pile == Pile(<int>, <list>)) ; (<key> in {1, 'a', None})
""",
    "str": """
(<str> + <str>) ; (<str> * <small>) ; <str>[<small>] ; <str>[<slice>] ; str(<int>) ; str(<maybe>)
<str>.join(<strs>) ; <str>.upper() ; <str>.swapcase() ; <str>.strip()
<str>.lstrip(<str>) ; <str>.replace(<str>, <str>) ; <str>.zfill(<small>) ; <str>.rjust(<small>)
chr(97 + <int> % 26) ; bin(<wide>) ; <strs>[<small>] ; <best>(<str>, <str>) ; $suit.name
(<str> or <str>) ; (<str> if <bool> else <str>) ; <str>.partition(<str>)[<small>] ; $card.name
(lambda p, q: f'{p}:{q}')(<int>, <str>)
<str>.removeprefix(<str>) ; '{}-{}'.format(<int>, <str>) ; ''.join(reversed(<str>))
""",
    "maybe": """
<dict>.get(<int>) ; (<int> if <bool> else None) ; (<maybe> and <int>) ; <best>(<ints>, default=None)
next(iter(<ints>), None) ; $index.get(<key>) ; $index.pop(<key>, None) ; <deque>.maxlen
""",
    "key": """
<int> ; <wide> ; <float> ; <bool> ; <str> ; <maybe> ; <pair> ; <tuple> ; Suit(<small>) ; Rank.LOW
Card(<int>) ; frozenset(<ints>) ; $cells[<small>] ; (<key> or <key>) ; (<str>, <maybe>)
""",
    "pair": """
(<int>, <int>) ; divmod(<int>, <int>) ; Point(<int>, y=<int>) ; $point._replace(x=<int>)
<dict>.popitem() ; <best>(<pair>, <pair>) ; <best>($spots) ; <pair>[::-1]
<best>(enumerate(<ints>), key=lambda p: p[1]) ; <best>(<dict>.items(), key=operator.itemgetter(1))
""",
    "tuple": """
tuple(<ints>) ; (<tuple> + <tuple>) ; (<tuple> * <small>) ; <tuple>[<slice>] ; (*<ints>, <int>)
<pair> ; (<int>,) ; (<tuple> if <bool> else <tuple>) ; (<tuple> or <tuple>)
""",
    "list": """
list(<ints>) ; sorted(<ints>) ; sorted(<set>) ; sorted(<ints>, key=<function>, reverse=<bool>)
(<list> + <list>) ; (<list> * <small>) ; <list>[<slice>] ; <list>.copy() ; [<int>, *<ints>]
[v + <int> for v in <ints>] ; [v for v in <ints> if v != <int>] ; (<list> if <bool> else <list>)
[u * v for u in <ints> for v in range(u % 3)] ; $grid[<small>] ; $groups[<small>] ; $grid.pop()
(<list> or <list>) ; copy.deepcopy($grid)[<small>] ; sum($grid, []) ; ([<int>] * <small>)
""",
    "strs": """
<str>.split() ; <str>.split(<str>) ; list(<str>) ; sorted(<strs>) ; [str(v) for v in <ints>]
sorted(set(<strs>)) ; <strs>[<slice>] ; sorted(<strs>, key=len) ; list(dict.fromkeys(<strs>))
""",
    "set": """
set(<ints>) ; frozenset(<ints>) ; (<set> <algebra> <set>) ; {v % 3 for v in <ints>} ; <set>.copy()
<set>.union(<ints>, <ints>) ; <set>.intersection(<ints>) ; <set>.difference(<ints>) ; set()
<set>.symmetric_difference(<ints>) ; (<dict>.keys() <algebra> <set>) ; {<int>, <wide>}
{p + q for p, q in $spots} ; (<set> if <bool> else <set>)
""",
    "dict": """
{v: <int> for v in <ints>} ; dict(zip(<ints>, <ints>)) ; dict(enumerate(<ints>)) ; <dict>.copy()
(<dict> | <dict>) ; {**<dict>, <int>: <int>} ; dict.fromkeys(<ints>, <int>) ; Counter(<ints>)
{q: p for p, q in <dict>.items()} ; dict(<dict>) ; ($tally + Counter(<ints>)) ; {}
($tally - Counter(<ints>)) ; defaultdict(int, <dict>) ; dict($tally.most_common(<small>))
""",
    "deque": "deque(<ints>) ; deque(<ints>, maxlen=<small>) ; <deque>.copy() ; $queue ; $recent",
    "ints": """
<list> ; <tuple> ; <deque> ; <dict> ; <dict>.values() ; range(<small>, <small>) ; reversed(<list>)
range(<small>, <small>, <small>) ; range(6)[<slice>] ; reversed(<deque>) ; reversed(<dict>)
map(<function>, <ints>) ; filter(<function>, <ints>) ; (-v for v in <ints> if v) ; running(<ints>)
countdown(<small>) ; (p - q for p, q in zip(<ints>, <ints>)) ; itertools.chain(<ints>, <ints>)
(p * q for p, q in enumerate(<ints>, <small>)) ; itertools.accumulate(<ints>) ; $tally.elements()
itertools.islice(<ints>, <small>) ; itertools.takewhile(<function>, <ints>) ; map(len, <strs>)
itertools.dropwhile(<function>, <ints>) ; map(sum, itertools.combinations(<tuple>, 2))
(p - q for p, q in itertools.product(<tuple>, <ints>)) ; itertools.chain.from_iterable($grid)
(q - p for p, q in itertools.pairwise(<ints>)) ; map(sum, zip(*$grid)) ; (v.value for v in Suit)
(len(list(g)) for _, g in itertools.groupby(<ints>)) ; itertools.repeat(<int>, <small>)
""",
    "value": """
<int> ; <wide> ; <float> ; <bool> ; <str> ; <maybe> ; <key> ; <pair> ; <tuple> ; <list> ; <strs>
<set> ; <dict> ; <deque>
""",
    "statement": r"""
$n = <int> ; $n <arithmetic>= <int> ; $n <bitwise>= <int> ; $big = <wide> ; $big ^= <wide>
$f = <float> ; $f += <float> ; $text = <str> ; $text += <str> ; $maybe = <maybe> ; $mixed = <key>
$pair = <pair> ; $row = <tuple> ; $row += <tuple> ; $xs = <list> ; $ys = <list> ; $ys = $xs
$xs, $ys = $ys, $xs ; $n, *$ys = <ints> ; *$xs, $n = <ints> ; $n, $maybe = <ints>
$xs[<small>], $xs[<small>] = <pair> ; $n, ($maybe, $mixed) = <int>, <pair> ; $xs += <ints>
<list>.append(<int>) ; <list>.extend(<tuple>) ; <list>.insert(<int>, <int>) ; <list>.remove(<int>)
<list>[<small>] = <int> ; <list>[<small>] += <int> ; <list>[<slice>] = <ints> ; $ys *= <small>
del <list>[<small>] ; del <list>[<slice>] ; <list>.sort(key=<function>) ; <list>.reverse()
<list>.clear() ; heapq.heappush($xs, <int>) ; $n = heapq.heappop($xs) ; bisect.insort($ys, <int>)
$cells[<small>] = <key> ; $cells.append(<key>) ; $cells.remove(<key>) ; $words = <strs>
$words.append(<str>) ; $words[<small>] += <str> ; $grid.append(<list>) ; $grid[<small>] = <list>
$grid[<small>][<small>] = <int> ; $grid = [<list>] * 2 ; $grid = [list(r) for r in zip(*$grid)]
$grid.sort() ; $grid = copy.deepcopy($grid) ; $grid[<small>] += <tuple> ; $grid.reverse()
$seen.add(<int>) ; $seen.discard(<int>) ; $seen.remove(<int>) ; $seen <algebra>= <set>
$seen.update(<ints>) ; $seen = set(<set>) ; $frozen <algebra>= <set> ; $seen.clear()
$spots.add(<pair>) ; $spots ^= {<pair>} ; $spots.remove(<pair>) ; $frozen = frozenset(<ints>)
<dict>[<int>] = <int> ; <dict>[<small>] += <int> ; del <dict>[<small>] ; $table = <dict>
<dict>.update(<dict>) ; $table |= <dict> ; $index[<key>] = <maybe> ; del $index[<key>]
$index.setdefault(<key>, <maybe>) ; $groups[<small>].append(<int>) ; $groups[<small>] = <list>
$tally.update(<tuple>) ; $tally.subtract(<tuple>) ; $tally[<int>] -= 1 ; $table.clear()
<deque>.append(<int>) ; <deque>.appendleft(<int>) ; <deque>.extend(<tuple>) ; $queue = <deque>
<deque>.extendleft(<list>) ; <deque>.rotate(<int>) ; <deque>.remove(<int>) ; <deque>.reverse()
<deque>[<small>] = <int> ; del <deque>[<small>] ; <deque>.insert(<small>, <int>)
$suit = Suit(<small>) ; $point = Point(*<ints>) ; $card = replace($card, rank=<int>)
$card = Card(<int>, <str>) ; $pile.top += <int> ; $pile = Pile(<int>, <list>) ; assert <bool>
$pile = copy.copy($pile) ; $pile.below = <list> ; $result = <value> ; $result = <value>
if <bool>:\n\t<statement> ; if <value>:\n\t<statement>\nelse:\n\t<statement>
for a in tuple(<ints>)[:3]:\n\t<statement> ; for b in range(<small>):\n\t<statement>
for a in <ints>:\n\tif <bool>:\n\t\tbreak\n\t$n += a\nelse:\n\t<statement>
for a, b in list(<dict>.items())[:2]:\n\tif <bool>:\n\t\tcontinue\n\t<statement>
for i, b in enumerate(<ints>):\n\tif i > 3:\n\t\tbreak\n\t<statement>
for _ in range(2):\n\t<statement>\n\t<statement> ; if (o := <maybe>) is not None:\n\t<statement>
while $xs and <bool>:\n\t$n += $xs.pop() ; while $queue:\n\t$ys.append($queue.popleft())
try:\n\t<statement>\nexcept (IndexError, KeyError):\n\t<statement>\nelse:\n\t<statement>
try:\n\t<statement>\nfinally:\n\t<statement> ; alias = <list>\n<statement>\nalias.append(<int>)
match <tuple>:\n\tcase (a, b):\n\t\t<statement>\n\tcase (1, *_) | ():\n\t\t<statement>
match <key>:\n\tcase str(s):\n\t\t<statement>\n\tcase 1 | None:\n\t\t<statement>
""",
}

LEAVES = {kind: _options(text) for kind, text in LEAVES.items()}
BRANCHES = {kind: _options(text) for kind, text in BRANCHES.items()}

for _subject in (grammar_library, grammar_arrays, grammar_objects, grammar_protocols):
    PREAMBLE += _subject.PREAMBLE
    VARIABLES |= _subject.VARIABLES
    for _own, _more in ((LEAVES, _subject.LEAVES), (BRANCHES, _subject.BRANCHES)):
        for _kind, _text in _more.items():
            _own.setdefault(_kind, []).extend(_options(_text))
