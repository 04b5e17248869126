"""Pieces of random programs: linked objects, special classes and stored functions."""

PREAMBLE = """
import logging, random

LOG = logging.getLogger("random program")

class Node:
    def __init__(self, ring, value):
        self.ring, self.value, self.next = ring, value, self

class Ring:
    def __init__(self, values):
        self.nodes, self.turns = [], 0
        self.actions = {0: self.turn, 1: self.cut, 2: self.size}
        for value in (0, *values):
            self.add(value)
        self.at = self.nodes[0]

    def add(self, value):
        node = Node(self, value)
        if self.nodes:
            node.next, self.nodes[-1].next = self.nodes[-1].next, node
        self.nodes.append(node)

    def turn(self):
        self.at, self.turns = self.at.next, self.turns + 1
        return self.at.value

    def cut(self):
        self.at.next = self.at.next.next
        return self.at.next.ring.turns

    def size(self):
        return len(self.nodes)

    def __repr__(self):
        links = [(n.value, self.nodes.index(n.next), n.ring is self) for n in self.nodes]
        owners = [action.__self__ is self for action in self.actions.values()]
        return repr((links, self.nodes.index(self.at), self.turns, owners))

@dataclass
class Link:
    before: object
    value: int

    def __repr__(self):  # no more of the chain than every compiled state keeps
        links = [self, self.before, self.before and self.before.before]
        return repr([link and link.value for link in links])

class Gauge:
    spare = 7

    def __new__(cls, *ignored):
        made = super().__new__(cls)
        made.writes = 0
        return made

    def __init__(self, level):
        self.level = level

    def __setattr__(self, name, value):
        super().__setattr__(name, min(value, 5) if name == "level" else value)
        if name == "level":
            self.__dict__["writes"] += 1

    def __deepcopy__(self, memo):
        made = memo[id(self)] = Gauge.__new__(Gauge)
        for name, value in self.__dict__.items():
            object.__setattr__(made, name, copy.deepcopy(value, memo))
        return made

    def __repr__(self):
        return repr(sorted(vars(self).items()))

class Stack(list):
    def __init__(self, items, label):
        super().__init__(items)
        self.label = label

    def __getitem__(self, index):
        return super().__getitem__(~index)

    def __repr__(self):
        return repr((list(self), self.label))

class Doubles(dict):
    def __missing__(self, key):
        return 2 * key

class Span(NamedTuple("Span", [("low", int), ("high", int)])):
    def __new__(cls, low, high=0):
        return super().__new__(cls, min(low, high), max(low, high))

@dataclass(frozen=True)
class Square:
    side: int
    area: int = 0

    def __post_init__(self):
        object.__setattr__(self, "area", self.side * self.side)

def either(flag, values):
    if flag:
        return (value + 1 for value in values)
    return reversed(values) if values else range(2)

def checked(values, index):
    try:
        return 6 // values[index] + (checked(values, index + 1) if index < 2 else 0)
    except ZeroDivisionError as error:
        if index:
            raise
        raise KeyError from error

def shuffled(values):
    items = list(values)
    random.shuffle(items)
    return items
"""

VARIABLES = {
    "ring": ("Ring((1, 2))", "Ring(t)"),
    "link": ("Link(None, 0)", "Link(Link(None, a), b)"),
    "gauge": ("Gauge(9)", "Gauge(a)"),
    "stack": ("Stack([1, 2], 0)", "Stack(t, a)"),
    "doubles": ("Doubles({1: 5})", "Doubles({a: b})"),
    "span": ("Span(1)", "Span(a, b)"),
}

LEAVES = {
    "int": """
$ring.at.value ; $ring.at.next.ring.turns ; $link.value ; $link.before.value ; $gauge.level
$gauge.writes ; $gauge.spare ; $stack.label ; $span.low ; len(vars($gauge))
""",
}

BRANCHES = {
    "int": """
$ring.actions[<small>]() ; $stack[<small>] ; $stack.pop() ; $doubles[<int>] ; Square(<small>).area
Span(<int>, <int>).high ; hash((<int>, <pair>)) % 7 ; checked(<tuple>, <small>)
sum(either(<bool>, <tuple>)) ; sum(shuffled(<tuple>)) ; len({id(n.next) for n in $ring.nodes})
[lambda v: v + a, lambda v, k=b: v * k][<small>](<int>)
(abs if <bool> else lambda v: v + a)(<int>)
""",
    "bool": """
$ring.at is $ring.at.next ; <int> in $stack ; $stack == <list> ; <small> in $doubles
vars($gauge) == vars(Gauge(<small>)) ; Square(<small>) == Square(<small>)
""",
    "statement": r"""
$ring.add(<int>) ; $ring.at.value = <int> ; $ring = copy.deepcopy($ring) ; $ring.turn()
$ring = copy.deepcopy($ring.at).ring ; $link = Link($link, <int>) ; $link = $link.before or $link
$gauge.level = <int> ; $gauge = copy.deepcopy($gauge) ; $gauge.spare = <int> ; del $gauge.spare
$stack.append(<int>) ; $stack += <tuple> ; $stack = Stack(<list>, <int>) ; $stack.sort()
$doubles[<small>] += <int> ; $doubles.update(<dict>) ; $doubles = copy.copy($doubles)
$span = Span(<int>, high=<int>) ; $span = $span._replace(low=<int>)
print(f"{$pile.push(<int>)}", end="") ; LOG.debug("%s", $ring.turn())
items = (v * 2 for v in <tuple>)\n$n = next(items, 0) - next(items, 1) + sum(items)
items = range(<small>) if <bool> else map(abs, <tuple>)\n$xs = list(items)
""",
}
