"""The built-in games. They use the same interface and the same compiler as anyone's."""

BUILT_IN = {
    "tictactoe": "TicTacToe",
    "connect4": "ConnectFour",
    "othello": "Othello",
    "kalah": "Kalah",
    "breakthrough": "Breakthrough",
    "hex": "Hex",
    "pig": "Pig",
    "kuhn": "KuhnPoker",
    "leduc": "LeducPoker",
    "goofspiel": "Goofspiel",
    "oh_hell": "OhHell",
}
"""Each game's name, which is also its module's, and its class."""
