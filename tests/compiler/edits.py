"""Generated rules whose payoff is a sum of numbers, each kept in a different kind of place."""

import outplay

_ENUM = "class K#(enum.Enum):\n"
KINDS = {  # the top of the file, the term of the sum, and members of the game's class
    "constant": ("N# = $", "N#", ""),
    "row": ("T# = [[0, $]]", "T#[0][self.m]", ""),
    "shared rows": ("R# = [0]\nT# = [R# if $ > 3 else [0], R#]", "int(T#[0] is T#[1])", ""),
    "default": ("def f#(m, n=$): return n", "f#(self.m)", ""),
    "keyword default": ("def f#(*, n=$): return n", "f#()", ""),
    "closure": ("def make#(n): return lambda: n\nf# = make#($)", "f#()", ""),
    "private method": ("", "self._score#_impl()", "def _score#_impl(self): return $"),
    "sunder member": ("", "self._range#_", "_range#_ = $"),
    "dunder member": ("", "self.__worth#__", "__worth#__ = $"),
    "property": ("", "self.p#", "p# = property(lambda self: $)"),
    "static method": ("", "self.s#()", "s# = staticmethod(lambda: $)"),
    "enum value": (_ENUM + "    A = $", "K#.A.value", ""),
    "enum attribute": (_ENUM + "    A = 1\nK#.A.worth = $", "K#.A.worth", ""),
    "enum fallback": (
        "class K#(enum.IntEnum):\n    A, B, C, D, E, F = range(1, 7)\n"
        "    @classmethod\n    def _missing_(cls, value): return cls($)",
        "K#(self.m + 50).value",
        "",
    ),
    "bound get": ("f# = {1: $}.get", "f#(self.m)", ""),
    "bound slot": ("f# = (0, $).__getitem__", "f#(self.m)", ""),
    "bound method": (
        "class C#:\n    def get(self): return self.n\no# = C#()\no#.n = $\nf# = o#.get\ndel o#",
        "f#()",
        "",
    ),
    "partial": ("f# = functools.partial(max, $)", "f#(self.m)", ""),
    "item getter": ("f# = operator.itemgetter($)", "f#((0, 1, 2, 3, 4, 5, 6))", ""),
    "view": ("V# = {'a': $}.values()", "sum(V#)", ""),
    "proxy": ("V# = types.MappingProxyType({1: $})", "V#[self.m]", ""),
    "namespace": ("V# = types.SimpleNamespace(n=$)", "V#.n", ""),
    "function attribute": ("def f#(): pass\nf#.worth = $", "f#.worth", ""),
    "cached function": ("@functools.cache\ndef f#(m): return $", "f#(self.m)", ""),
    "cached operator": (
        "class C#:\n    @functools.cache\n    def __getitem__(self, i): return $\nV# = C#()",
        "V#[self.m]",
        "",
    ),
    "metaclass": ("class M#(type):\n    n = $\nclass C#(metaclass=M#): pass", "C#.n", ""),
    "field default": ("@dataclasses.dataclass\nclass C#:\n    n: int = $", "C#().n", ""),
    "field factory": (
        "@dataclasses.dataclass\nclass C#:\n"
        "    n: int = dataclasses.field(default_factory=lambda: $)",
        "C#().n",
        "",
    ),
    "named tuple": ("class C#(typing.NamedTuple):\n    n: int = $", "C#().n", ""),
    "own recipe": (
        "class C#:\n    def __reduce__(self): return C#, ()\nV# = C#()\nV#.n = $",
        "V#.n",
        "",
    ),
    "array": ("V# = numpy.array([0, $])", "int(V#[self.m])", ""),
    "array function": ("f# = numpy.add if $ > 3 else numpy.subtract", "int(f#(9, self.m))", ""),
    "module": ("helper.w# = $", "helper.w#", ""),
    "computed name": ("helper.w#b = $", "getattr(helper, 'w#' + 'ab'[self.m], 0)", ""),
    "library variable": ("string.n# = $", "string.n#", ""),
    "logger": ("L# = logging.getLogger('edits#')\nL#.setLevel($)", "L#.level", ""),
}
NOT_IN_STORES = {"dunder member", "computed name", "library variable", "logger", "shared rows"}
_GAME = """
import dataclasses, enum, functools, logging, operator, string, types, typing
import numpy
import edits_helper as helper
{top}
class Game:
    players = 1
    player = 0
    def __init__(self): self.m = None
    def legal_moves(self): return [1]
    def play(self, m): self.m = m
    def is_over(self): return self.m is not None
    def payoff(self, player): return {total}
{members}
"""


def program(terms):
    """`terms` are pairs of a kind and a number from 1 to 6."""
    parts = [
        [text.replace("#", str(place)).replace("$", str(number)) for text in KINDS[kind]]
        for place, (kind, number) in enumerate(terms)
    ]
    return _GAME.format(
        top="\n".join(top for top, _, _ in parts),
        total=" + ".join(f"{10**place} * {term}" for place, (_, term, _) in enumerate(parts)),
        members="\n".join(f"    {member}" for _, _, member in parts),
    )


def load(folder, source):
    (folder / "edits_helper.py").write_text("")
    (folder / "edited.py").write_text(source)
    return outplay.load(f"{folder / 'edited.py'}:Game")
