"""The same pile, in the style of CS50. A board is one row: the pile, and who moves."""

X, O = "X", "O"  # noqa: E741


def initial_state(pile=7):
    return [[pile, X]]


def player(board):
    return board[0][1]


def actions(board):
    return {take for take in (1, 2) if take <= board[0][0]}


def result(board, action):
    return [[board[0][0] - action, O if player(board) == X else X]]


def terminal(board):
    return board[0][0] == 0


def utility(board):
    return 1 if player(board) == O else -1
