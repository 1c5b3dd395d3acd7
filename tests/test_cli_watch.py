import re
import signal
import sys
from unittest.mock import Mock

import pytest

from knights import Search
from knights._api.arguments import make_problem
from knights._api.search import BoardSearch
from knights._cli import main
from knights._cli.interactive import frame
from knights._cli.terminal import is_screen
from terminal import on_terminal

ENTER, LEAVE = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"


def test_a_pipe_gets_a_plain_line_for_each_step_and_then_the_tour(capsys):
    assert main(["watch", "3x4", "--start", "a1", "--order", "fixed", "--no-prune"]) == 0
    out = capsys.readouterr().out
    search = Search((3, 4), "a1", order="fixed", prune=False)
    assert out.startswith("start a1: depth 1 of 12, pushes 0, pops 0; moves: b3(2) c2(1)\n")
    assert out.endswith(f"moves: none\n{search.next_tour()}\n")
    assert (out.count("\npush "), out.count("\npop ")) == search.stats[:2]
    assert " tried)" in out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["3", "--no-prune"], 1, "exhaustive search"),
        (["7", "--closed"], 1, "no such tour"),
        (["8", "--speed", "0"], 2, "speed must be"),
        (["8", "--speed", "nan"], 2, "speed must be"),
        (["8", "--speed", "1e-300", "--timeout", "0.01"], 3, "gave up"),
    ],
)
def test_a_run_without_a_tour_says_why(arguments, status, message, capsys):
    assert main(["watch", *arguments]) == status
    assert message in capsys.readouterr().err


def test_a_large_board_is_cut_to_the_part_around_the_knight(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("LINES", "20")
    lines = frame(BoardSearch(make_problem(100, (70, 70)), "fixed", "compiled"))
    assert len(lines) < 20
    assert max(map(len, lines)) < 60
    board = "\n".join(lines[2:-4])
    assert (board.count(" N "), board.count("(7)")) == (1, 8)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_keeps_the_finished_tour(no_color):
    with on_terminal("watch", 5, "--speed", 200, NO_COLOR=no_color) as terminal:
        assert terminal.finish() == 0
    live, kept = terminal.shown.split(LEAVE)
    assert live.startswith(ENTER)
    assert "depth 25 of 25" in kept
    assert bool(re.search(r"\x1b\[[1-9][0-9;]*m", terminal.shown)) != bool(no_color)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_the_terminal_is_given_back_after_a_signal(name):
    with on_terminal("watch", 8, "--speed", 0.1) as terminal:
        terminal.expect("depth 0")
        terminal.process.send_signal(getattr(signal, name))
        assert terminal.finish() == 130
    assert (terminal.shown.count(ENTER), terminal.shown.count(LEAVE)) == (1, 1)


@pytest.mark.parametrize("is_new_console", [True, False])
def test_a_windows_console_is_asked_for_escape_sequences(monkeypatch, is_new_console):
    winterm = Mock(**{"enable_vt_processing.return_value": is_new_console or None})
    monkeypatch.setitem(sys.modules, "colorama.winterm", winterm)
    monkeypatch.setattr("knights._cli.terminal.sys", windows := Mock(platform="win32"))
    monkeypatch.delenv("TERM", raising=False)
    assert is_screen() is is_new_console
    winterm.enable_vt_processing.assert_called_once_with(windows.stdout.fileno())
