import io
import signal

import pytest

import oracle
from knights import Board, Tour, iter_tours
from knights._cli import main
from terminal import on_terminal


@pytest.fixture
def dialog(monkeypatch, capsys):
    """Gives the tours printed, and the remarks made, in answer to some lines."""

    def run(lines, *arguments):
        data = lines if isinstance(lines, bytes) else "\n".join(lines).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert main(["dialog", *arguments]) == 0
        out, err = capsys.readouterr()
        remarks = [line for line in err.splitlines() if not line.startswith("Start square")]
        return [Tour.parse(text) for text in out.split("\n\n") if text], remarks

    return run


def test_every_square_of_the_chessboard(dialog):
    starts = oracle.squares(Board(8))
    tours, remarks = dialog([f"{row + 1} {col + 1}" for row, col in starts])
    assert remarks == []
    for start, tour in zip(starts, tours, strict=True):
        assert oracle.is_tour(Board(8), tour, start=start)


def test_every_spelling(dialog):
    wide = "\uff12\uff0c\uff13", "\uff08\uff12\u3000\uff13\uff09", "\uff12\uff13", "2\u30013"
    spellings = ["\ufeff2 3", "2,3", "(2, 3)", "c7", " C7 \r", "23", *wide]
    tours, remarks = dialog([*spellings, "Q", "1 1"])
    assert ([tour.start for tour in tours], remarks) == ([(1, 2)] * len(spellings), [])


@pytest.mark.parametrize(
    ("board", "line", "why"),
    [
        ("8", b"", "type a square"),
        ("8", b"9 1", "row from 1 to 8"),
        ("8", b"0 0", "row from 1 to 8"),
        ("8", b"-1 2", "row from 1 to 8"),
        ("8", b"5", "row from 1 to 8"),
        ("8", b"hello", "not a square"),
        ("8", b"\xff\xfe", "not a square"),
        ("12", b"111", "could be 1 11 or 11 1"),
        ("5", b"1 2", "colour"),
    ],
)
def test_anything_else_gets_one_line_and_the_question_again(dialog, board, line, why):
    [tour], [remark] = dialog(line + b"\n1 1\n", board)
    assert why in remark
    assert tour.start == (0, 0)


def test_an_order_gives_that_orders_first_tour(dialog):
    tours, _ = dialog(["110"], "12", "--order", "accessibility", "--closed")
    assert tours == [next(iter_tours(12, (0, 9), order="accessibility", closed=True))]


def test_ctrl_c_during_a_search_returns_to_the_question():
    endless = 20, "--clue", "101=t1", "--order", "fixed", "--backend", "python"
    with on_terminal("dialog", *endless) as terminal:
        terminal.expect("q to quit")
        terminal.type("1 1\n")
        terminal.expect("searching")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("q to quit")
        terminal.type("q\n")
        assert terminal.finish() == 0
    assert "search interrupted" in terminal.shown
