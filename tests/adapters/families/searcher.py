"""The same pile, for the mcts package."""


class Action:
    def __init__(self, count):
        self.count = count


class Alone:
    def __init__(self, pile=7, side=1, turns=0):
        self.pile, self.side, self.turns = pile, side, turns

    def getPossibleActions(self):
        return [take for take in (1, 2) if take <= self.pile]

    def takeAction(self, action):
        return type(self)(self.pile - action, -self.side, self.turns + 1)

    def isTerminal(self):
        return self.pile == 0

    def getReward(self):
        return -self.turns


class Pile(Alone):
    def getCurrentPlayer(self):
        return self.side

    def getReward(self):
        return -self.side


class SnakeCase:
    def __init__(self, pile=7, current_player=1):
        self.pile, self.current_player = pile, current_player

    def get_possible_actions(self):
        return [Action(take) for take in (1, 2) if take <= self.pile]

    def take_action(self, action):
        return SnakeCase(self.pile - action.count, -self.current_player)

    def is_terminal(self):
        return self.pile == 0

    def get_reward(self):
        return -self.current_player
