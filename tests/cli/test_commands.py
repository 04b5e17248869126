import pytest


def some(result, keys):
    return [result[key] for key in keys.split()]


def test_solve(run, run_json):
    (result,) = run_json("solve tictactoe --moves 'a1 b1 b2 c3'")
    assert some(result, "player outcome margin plies") == [0, "win", 2, 3]
    assert result["pv"][0] == result["best"]
    (end,) = run_json(f"show tictactoe --moves 'a1 b1 b2 c3 {' '.join(result['pv'])}'")
    assert some(end, "over payoffs moves") == [True, [1, -1], []]
    assert (
        "win for player 0, margin 2, in 3 plies"
        in run("solve tictactoe --moves 'a1 b1 b2 c3'").stdout
    )


def test_solve_leaves_what_was_not_proven_null(run_json):
    (result,) = run_json("solve kalah:pits=3,seeds=3 --prove outcome")
    assert some(result, "outcome margin plies") == ["win", None, None]
    (result,) = run_json("solve othello --time 0.05")
    assert some(result, "outcome margin plies") == ["unknown", None, None]


@pytest.mark.parametrize("command", ["solve", "analyze"])
def test_a_finished_position(run, run_json, command):
    (result,) = run_json(f"{command} connect4 --position 1212121")
    assert some(result, "player best pv") == [0, None, []]
    assert "player 0" in run(f"{command} connect4 --position 1212121").stdout


def test_a_batch(run, run_json):
    typed = "121212 x\n\n1212126\n"
    results = run_json("solve connect4 --batch -", typed=typed)
    assert [some(result, "line position player best") for result in results] == [
        [1, "121212 x", 0, "1"],
        [3, "1212126", 1, "2"],
    ]
    lines = run("analyze connect4 --batch - --player scout:depth=2", typed).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["1", "3"]


def test_a_bad_batch_line_stops_everything_before_it_starts(run):
    result = run("solve connect4 --batch -", "121212\n48\n", status=2)
    assert result.stdout == ""
    assert "line 2" in result.stderr


def test_analyze(run, run_json):
    (result,) = run_json("analyze connect4 --player scout:depth=6 --stats")
    assert some(result, "player value_kind depth") == [0, "guess", 6]
    assert {"best", "value", "pv", "nodes", "playouts", "seconds"} <= result.keys()
    assert any(result["stats"].values())
    assert "Cutoffs" in run("analyze connect4 --player scout:depth=6 --stats").stdout


def test_show(run, run_json):
    (result,) = run_json("show kalah --moves 3")
    assert some(result, "player moves over payoffs") == [0, ["1", "2", "4", "5", "6"], False, None]
    assert "2 . X ." in run("show tictactoe --position b2").stdout


def test_perft_and_bench(run, run_json):
    assert run_json("perft othello 4") == [{"counts": [4, 12, 56, 244], "compiled": True}]
    assert run("perft othello 2").stdout.split() == ["1", "4", "2", "12"]
    assert run_json("perft othello 1 --no-compile") == [{"counts": [4], "compiled": False}]
    (speed,) = run_json("bench tictactoe --time 0.05")
    assert 5 <= speed["states_per_second"] / speed["playouts_per_second"] <= 10


def test_check(run, run_json, chomp_with):
    assert some(run_json(f"check {chomp_with()}")[0], "compiled problems") == [True, []]
    (result,) = run_json(f"check {chomp_with('def payoff', 'def score')}", status=2)
    assert "payoff()" in result["problems"][0]
    assert "SyntaxError" in run(f"check {chomp_with('class', 'klass')}", status=2).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve conect4", "did you mean connect4?"),
        ("solve kalah --moves 9", "the legal moves are 1, 2, 3, 4, 5, 6"),
        ("solve kalah --memory lots", "memory"),
        ("solve kalah --batch - --position 1", "not both"),
        ("show othello --position XO", "64 squares"),
        ("show 'hex:[/red]=1'", "'[/red]=1'"),
        ("analyze hex --player random", "try auto"),
        ("perft hex 0", "DEPTH"),
        ("play hex human human human", "seats 2"),
    ],
)
def test_a_mistake_exits_with_status_2(run, command, message):
    result = run(command, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("command", ["solve {}", "perft {} 3", "show {} --moves 'a4 g1'"])
def test_an_exception_in_the_rules_shows_only_the_users_line(run, chomp_with, command):
    path = chomp_with("range(y, len(self.rows))", "range(y, len(self.rows) + self.player)")
    report = run(command.format(path), status=2).stderr.partition("Error: ")[2].splitlines()
    assert report[:3] == [
        "IndexError: list index out of range",
        f"  {path}, line 16, in play",
        "    self.rows[row] = min(self.rows[row], x)",
    ]
    assert len(report) == 4
    assert len(report[3].removeprefix("This happened after the moves: ").split()) == 2


def test_an_exception_during_a_batch_names_the_line(run, chomp_with):
    path = chomp_with("return 1 if", "return 1 // 0 if")
    report = run(f"solve {path} --batch -", "\nb1 a2\n", status=2).stderr
    assert report.endswith("after the moves: a1\nPlay started from line 2 of the batch\n")


def test_slow_rules_say_so_in_one_line_and_their_prints_stay_out_of_the_json(run, chomp_with):
    path = chomp_with("x, y = move", "x, y = eval('move'); print('[bold]hello')")
    result = run(f"perft {path} 1 --json")
    assert result.stdout == '{"counts": [28], "compiled": false}\n'
    (warning,) = [line for line in result.stderr.splitlines() if line.startswith("Warning")]
    assert "line 14" in warning
