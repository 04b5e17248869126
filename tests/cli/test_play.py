def test_a_typo_asks_again_and_undo_takes_a_move_back(run):
    typed = "undo\nz9\nc3\nundo\nA1\na2\nb1\nb2\nhistory\nc1\n"
    output = run("play tictactoe human human", typed).stdout
    assert "no move of yours" in output
    assert "'z9' is not legal; the legal moves are a1, b1" in output
    assert "\na1 a2 b1 b2\n" in output
    assert output.endswith("Game over: player 0 wins. Payoffs: 1, -1.\n")


def test_undo_takes_back_the_computers_reply_too(run):
    output = run("play connect4 human random", "4\n4\nundo\nhistory\nquit\n").stdout
    history = output.partition("> history\n")[2].splitlines()[0]
    assert len(history.split()) == 2


def test_a_hint_finds_the_win(run):
    assert "Try 1: margin +2" in run("play connect4 --position 121212", "hint\n").stdout


def test_you_take_the_first_seat_left_over(run):
    assert "Player 0: human, Player 1: auto" in run("play tictactoe", "quit\n").stdout
    assert "Player 0: random, Player 1: human" in run("play tictactoe random", "").stdout


def test_roles_are_named(run, shared):
    output = run(f"play {shared}/data/gdl/ticTacToe.kif", "quit\n").stdout
    assert "Player 0 is xplayer, Player 1 is oplayer\n" in output
    assert "Player 0 is" not in run("play pig", "quit\n").stdout


def test_computers_play_each_other(run):
    assert "a draw" in run("play tictactoe scout:depth=9 minimax:depth=9").stdout


def test_dice_and_three_players(run, shared):
    pig = f"play {shared}/games/pig.py human random:seed=1 --seed 1"
    output = run(pig, "roll\n" * 200).stdout
    assert "Chance: " in output
    assert "Game over" in output
    assert run(pig, "roll\n" * 200).stdout == output
    three = run(f"play {shared}/games/tictactoe_three_players.py", "2 2\nhint\n").stdout
    assert "Player 2 (auto) plays" in three
