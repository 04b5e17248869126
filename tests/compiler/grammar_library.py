"""Pieces of random programs that use the standard library. `grammar.py` adds them to its own."""

PREAMBLE = """\
import array, json, pickle, queue as queues, re, statistics, types, typing
from fractions import Fraction

class Mark(str, enum.Enum):
    A = "a"
    BC = "bc"
    SPACE = " "

class Step(tuple, enum.Enum):
    UP = (0, 1)
    BACK = (-1, 0)

Wall = enum.IntFlag("Wall", "A B C D E F G")
MARKS, STEPS = list(Mark), list(Step)
WORD = re.compile(r"(?P<head>[a-c])(\\w*)", re.IGNORECASE)
Count = typing.NewType("Count", int)

def through(waiting, values):
    for value in values:
        waiting.put(value)
    return [waiting.get() for _ in range(waiting.qsize())]
"""

VARIABLES = {
    "data": ("b'a'", "s.encode()"),
    "packed": ("array.array('b', [1, 2])", "array.array('b', t)"),
    "space": ("types.SimpleNamespace(x=0)", "types.SimpleNamespace(x=a)"),
    "z": ("1j", "complex(a, b)"),
    "walls": ("Wall(0)", "Wall(a % 8)"),
    "share": ("Fraction(1, 2)", "Fraction(a, 3)"),
}

LEAVES = {
    "mark": "MARKS[a % 3] ; Mark.A",
    "pattern": r"'a+' ; '(a|b)c?' ; r'\b\w' ; '^.?$' ; '[^a]*?1' ; r'(.)\1' ; 'a(?!b)' ; WORD",
    "bytes": "$data ; b'a' ; bytes(2)",
    "fraction": "$share ; Fraction(a, 4)",
    "queue": "queues.Queue() ; queues.LifoQueue() ; queues.PriorityQueue() ; queues.SimpleQueue()",
}

BRANCHES = {
    "bytes": """
bytes(<tuple>) ; <str>.encode() ; (<bytes> + <bytes>) ; <bytes>[<slice>]
(<int>).to_bytes(2, 'little', signed=True)
""",
    "fraction": """
Fraction(<int>, <int>) ; (<fraction> - <fraction>) ; (<int> * <fraction>) ; (<int> / <fraction>)
""",
    "int": """
(<int>).__sub__(<int>) ; (<int>).__rmul__(<bool>) ; Count(<int>) ; typing.cast(list[int], <int>)
<str>.count(<mark>) ; STEPS[a % 2][<small>] ; <bytes>[<small>] ; int.from_bytes(<bytes>[:3], 'big')
$packed[<small>] ; $space.x ; int(<fraction>) ; statistics.mode(<ints>) ; round(<int> * 9, -1)
int(<str>) ; operator.isub(<int>, <int>)
""",
    "float": """
math.fsum(v / 10 for v in <ints>) ; statistics.mean(v + 0 for v in <ints>) ; float(<fraction>)
statistics.median(<ints>) ; (<float>).__rtruediv__(<int>)
""",
    "bool": """
bool(re.match(<pattern>, <str>)) ; (re.fullmatch(<pattern>, <str>) is None) ; (<mark> in <str>)
(<mark> <order> <str>) ; (<str> in Mark.__members__) ; ($suit in Suit) ; (<bytes> <order> <bytes>)
(<fraction> <order> <int>) ; ($z in {1j, <int>}) ; <str>.endswith(<str>, <small>, <small>)
""",
    "str": r"""
re.sub(<pattern>, <str>, <str>) ; WORD.sub(r'\2\g<1>', <str>) ; (<str> + <mark> + '.')
''.join([<mark>, <str>]) ; format(<int> / 8, '6.2f') ; str(<int> / 4) ; json.dumps(<dict>)
str(<dict>.get(0)) ; str(<fraction>)
""",
    "strs": "re.findall('a.?', <str>) ; re.split(' |,', <str>) ; <str>.split(None, <small>)",
    "list": """
through(<queue>, <ints>) ; json.loads(json.dumps(<tuple>)) ; pickle.loads(pickle.dumps(<list>))
[found.end() for found in re.finditer(<pattern>, <str>)] ; list[int](<ints>) ; list(<bytes>)
""",
    "statement": """
$data = <bytes> ; $packed.append(<int>) ; $packed[<small>] = <int> ; $space.x += <int>
$share = <fraction> ; $z = $z * 1j - <small> ; $walls <bitwise>= Wall(<int> % 128)
""",
}
