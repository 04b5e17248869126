"""Pieces of random programs: Python's protocol for comparisons, and the order of sets.

An `<unordered>` statement may or may not depend on the order of a set. It must agree or stop,
and so must a `<guarded>` one, which tries something else that compiled code doesn't keep track of.
"""

PREAMBLE = """
NEAR = {n: {(n * 3 + 1) % 20, (n + 8) % 20, n // 2} for n in range(20)}

class Tile:
    def __init__(self, colour):
        self.colour = colour

    def __eq__(self, other):
        if not isinstance(other, Tile):
            return NotImplemented
        return self.colour > 0 and self.colour == other.colour

    def __lt__(self, other):
        return self.colour < other.colour

    def __sub__(self, other):
        return self.colour - other.colour

    def __hash__(self):
        return self.colour % 2

class Wild(Tile):
    def __eq__(self, other):
        return self.colour != 1 or NotImplemented

    def __gt__(self, other):
        return self.colour % 2 == 0

    def __rsub__(self, other):
        return 9

    __hash__ = Tile.__hash__

class Odd(Tile):
    def __ne__(self, other):
        return self.colour % 2 == 1

class Edge(NamedTuple):
    start: int
    end: int

    def __eq__(self, other):
        return sorted(self) == sorted(other)

    def __hash__(self):
        return self.start + self.end

def twice(tile, *others):
    return [tile, *others, tile]

def is_new(value, seen):
    if value in seen:
        return False
    seen.add(value)
    return True
"""

VARIABLES = {}

LEAVES = {
    "tile": "Tile(a) ; Tile(b) ; Wild(a) ; Odd(b) ; Tile(0)",
    "tiles": "twice(<tile>, <tile>) ; tuple(twice(<tile>)) ; deque(twice(<tile>, <tile>))",
    "members": "{8, 1, a % 20} ; {v % 20 for v in t} ; NEAR[b % 20] ; frozenset((a % 9, 16, 8))",
    "bag": """
<members> ; <members> ; list(<members>) ; dict.fromkeys(<members>) ; (u // 2 for u in <members>)
""",
    "term": "v ; v ; v % 3 ; v // 9 ; a ; 1 ; k ; total ; row[v] ; row[k] ; len(marks)",
    "place": "v ; v ; k ; k ; 0 ; (v + 7) % 20",
    "test": """
v > 5 ; v == 8 ; v % 2 ; a > 0 ; k == 1 ; total < 5 ; <place> not in marks ; <place> in marks
not row[<place>] ; is_new(<place>, marks) ; k not in marks and v > 1
""",
    "step": r"""
total += <term> ; total += <term> ; total ^= <term> ; total = max(total, <term>) ; total = <term>
marks.add(<place>) ; marks.add(<place>) ; marks.discard(<place>) ; found.append(<term>)
row[<place>] = <term> ; row[<place>] += <term> ; notes[<place>] = <term> ; last = <term>
notes[k] = notes.get(k, 0) + <term> ; total += v / 4 ; total += v / 10
""",
    "leave": "break ; break ; continue",
    "round": r"""
<step> ; <step>\n<step> ; if <test>:\n\t<step> ; if <test>:\n\t<step>\n\t<step>
if <test>:\n\t<step>\nelse:\n\t<step> ; if <test>:\n\t<leave>\n<step>
<step>\nif <test>:\n\t<leave>
if <test>:\n\t<step>\n\t<leave> ; if <test>:\n\tcontinue\n<step>\n<step>
""",
    "push": r"""
if u not in marks:\n\tmarks.add(u)\n\tpending.append(u)
if u in marks or u % 3 == 0:\n\tcontinue\nmarks.add(u)\npending.append(u)
if u not in marks:\n\tmarks.add(u)\n\tpending.append(u)\n\t<note>
if not row[u]:\n\trow[u] = 1 + abs(<term>)\n\tpending.append(u) ; if u < v:\n\tpending.append(u)
if u < v and u not in marks:\n\tpending.append(u)
""",
    "note": "total += <term> ; total += u ; found.append(u) ; notes[u] = <term> ; last = u",
    "scratch": r"total, last, row, marks, found, notes = 0, 0, [0] * 20, set(), [], {}",
    "seen": """
(total, last, row, marks, sorted(found), sorted(notes.items())) ; (total, last) ; (row, marks)
(total, row, marks, found[:1], next(iter(notes), 0))
""",
    "pick": """
<best>(<bag>, key=<function>, default=0) ; sorted(<bag>, key=<function>) ; next(iter(<bag>), 0)
next((v for v in <bag> if v > <small>), 0) ; set(<bag>).pop() ; list(<bag>)[<small>] ; tuple(<bag>)
sum(v * n for n, v in enumerate(<bag>)) ; Counter(v % 3 for v in <bag>).most_common(1)
""",
    "unordered": r"""
$result = <pick> ; <scratch>\nfor v in <bag>:\n\tk = v % 7\n\t<round>\n$result = <seen>
<scratch>\nfor v in <bag>:\n\tk = v % 7\n\t<round>\n\t<round>\n$result = <seen>
<scratch>\nfor v in <members>:\n\tk = v % 7\n\t<round>\n$result = <seen>
<scratch>\npending = list(<members>)\n<fill>\n$result = <seen>
""",
    "guarded": r"""
m = <matrix> + 0\nm.ravel()[<index>] = 7\n$result = m.tolist()
m = np.array(<matrix>.T)\nm.reshape(-1)[<index>] = 7\n$result = m.tolist()
m = np.array(<matrix>)\nm.diagonal()[:] = 1 ; m = <line>.copy()\nm.setflags(write=<bool>)\nm[:] = 1
$result = repr($names[<index>])
for v in <deque>:\n\t$queue.rotate(<small>) ; $result = [<float> * 1e400].count(<float>)
x *= math.inf\n$result = x in [x]
""",
    "fill": r"""
while pending:\n\tv = pending.pop()\n\tk = v % 7\n\t<visit>\n\tfor u in NEAR[v]:\n\t\t<push>
""",
    "visit": r"""
pass ; marks.add(v) ; total += v ; found.append(v)\nmarks.add(v) ; last = v ; if v == 8:\n\tbreak
""",
}

BRANCHES = {
    "bool": """
(<tile> <equal> <tile>) ; (<tile> < <tile>) ; (<tile> in <tiles>) ; (<tiles> <equal> <tiles>)
(lambda row: row[-1] in row)(<tiles>) ; (lambda row: list(row) == list(row))(<tiles>)
(Edge(<small>, a) <equal> Edge(a, <small>)) ; (Edge(a, b) in {Edge(b, <small>)})
(math.nan in [<float>, <float>]) ; any(v % 3 == <small> for v in <members>)
""",
    "int": """
(<tile> - <tile>) ; (lambda row: row.count(row[0]) + row.index(row[-1]))(<tiles>)
len(set(twice(Tile(a), Tile(b)))) ; sum(v * a for v in <bag>) ; max(<bag>, default=0)
""",
    "list": "sorted(<bag>)",
}
