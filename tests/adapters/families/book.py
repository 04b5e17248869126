"""Take 1 or 2 from a pile; the last to take wins. In the style of aima-python."""

from collections import namedtuple

State = namedtuple("State", "to_move, pile, chance", defaults=[None])


class Game:
    def actions(self, state):
        raise NotImplementedError

    def result(self, state, move):
        raise NotImplementedError

    def utility(self, state, player):
        raise NotImplementedError("for subclasses")

    def terminal_test(self, state):
        return not self.actions(state)

    def to_move(self, state):
        return state.to_move


class Pile(Game):
    def __init__(self, pile=7):
        self.initial = State("X", pile)

    def actions(self, state):
        return [take for take in (1, 2) if take <= state.pile]

    def result(self, state, move):
        return State("O" if state.to_move == "X" else "X", state.pile - move)

    def utility(self, state, player):
        return -1 if player == state.to_move else 1

    def display(self, state):
        print("|" * state.pile)


class FourthEdition:
    def __init__(self, pile=7):
        self.initial = State("MAX", pile)

    def actions(self, state):
        return {take for take in (1, 2) if take <= state.pile}

    def result(self, state, move):
        return State("MIN" if state.to_move == "MAX" else "MAX", state.pile - move)

    def is_terminal(self, state):
        return state.pile == 0

    def utility(self, state, player):
        return -1 if player == state.to_move else 1


class Passing(Pile):
    """O can only ever take 2, and passes otherwise."""

    def actions(self, state):
        return [take for take in super().actions(state) if state.to_move == "X" or take == 2]

    def result(self, state, move):
        return super().result(state, move or 0)

    def terminal_test(self, state):
        return state.pile == 0


class Three(Pile):
    def result(self, state, move):
        return State({"X": "O", "O": "Z", "Z": "X"}[state.to_move], state.pile - move)


class Dice(Pile):
    """A bent coin says how many to take. Whoever can't has lost."""

    def chances(self, state):
        return [1, 2]

    def probability(self, chance):
        return 0.75 if chance == 1 else 0.25

    def outcome(self, state, chance):
        return State(state.to_move, state.pile, chance)

    def actions(self, state):
        return [state.chance] if state.chance <= state.pile else []

    def terminal_test(self, state):
        return state.pile == 0
