"""Help, hints, and the options that every command shares."""

import doctest
import inspect
import pydoc
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import knights as package
from knights._cli import main
from knights._cli.options import COMMANDS
from knights._cli.program import parse
from samples import SMALL


def leaves(capsys, *words):
    """Runs a command that argparse ends, and returns (status, output, remarks)."""
    with pytest.raises(SystemExit) as ending:
        main(list(words))
    return ending.value.code, *capsys.readouterr()


@pytest.mark.parametrize("words", [[], ["help"]])
def test_the_commands_are_listed(capsys, words):
    status, output, _ = leaves(capsys, *words)
    assert status == 0
    assert all(f"\n    {command} " in output for command in COMMANDS)


def test_a_command_is_loaded_without_the_others():
    code = "import sys; from knights._cli import main; main(['count', '1']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    modules = {f"knights._cli.{it.function.split('.')[0]}" for it in COMMANDS.values()}
    assert modules.intersection(loaded) == {"knights._cli.count"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_ends_with_examples_that_parse(capsys, command):
    _, output, _ = leaves(capsys, "help", command)
    assert leaves(capsys, command, "--help")[1] == output
    examples = output.split("\nexamples:\n")[1].splitlines()[1::2]
    assert len(examples) >= 2
    assert {parse(shlex.split(it)[1:]).command for it in examples} == {command}


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("find 8 8", "8x8"),
        ("count 6 x 8 --closed", "6x8"),
        ("check tour --board 6 8", "6x8"),
        ("find 8 a1", "--start a1"),
        ("list 6x8 2,3", "--start 2,3"),
        ("find 8 --start 1 1", "--start 1,1"),
        ("find --end 1 2 8", "--end 1,2"),
        ("find 8 --leaper 1 3", "--leaper 1,3"),
        ("find 8 --clue e4", "as in 20=e4, not 'e4'"),
        ("find 8 --strat a1", "unrecognized arguments: --strat a1"),
        ("find 8 --json", "hint and bench; with find, write --format json"),
        ("count 8 --format=json", "with count, write --json"),
        ("list 8 --count 3", "--count is for sample and puzzle; with list, write --limit"),
        ("sample --limit 3 8", "--limit is for list and watch; with sample, write --count"),
        ("draw tour --json", "--json is for count, check, puzzle, hint and bench"),
        ("find 8 --table", "--table is for count"),
        ("watch 8 --using a1-b3", "--using is for count, sample, list, find and hint"),
        ("count 8 --approximate --error low", "as in 0.01 or 1%, not 'low'"),
    ],
)
def test_a_slip_gets_a_hint(capsys, command, hint):
    status, _, remarks = leaves(capsys, *command.split())
    assert status == 2
    assert remarks.endswith(f"{hint}\n")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("count 4 --closed --wrap left-right --wrap top-bottom", "write --wrap torus"),
        ("check - --leaper 1,2 --leap=0,1", "write --leaper 1,2+0,1"),
        ("list 5 --jumps 2,1 1,2 --jumps -1,2", "as in --jumps 2,1 1,2 -1,2"),
        ("find 5 --start a1 --start c3", "choose a1 or c3"),
        ("sample 5 --count 1 --count 2", "choose 1 or 2"),  # the first is the default
        ("bench -o one --output two", "choose one or two"),
    ],
)
def test_a_second_value_is_refused(capsys, command, advice):
    status, output, remarks = leaves(capsys, *command.split())
    assert (status, output) == (2, "")
    assert remarks.endswith(f"{advice}\n")


def test_a_repeat_that_drops_nothing_is_taken(knights):
    assert knights("count 4 --closed --wrap torus --closed --wrap Torus")[1] == "1344\n"
    words = "find 8 --holes a1 a2 --clue 2=c3 --holes h8 --clue 3=d5"
    args = parse(words.split())
    assert (args.holes, args.clues) == (["a1", "a2", "h8"], [(2, "c3"), (3, "d5")])


@pytest.mark.parametrize(
    "command",
    [
        "find 5 --format CSV --backend Python",
        "find 6 --closed --symmetry Half-Turn --style LINES",
        "list 3x4 --order Fixed --format Classic",
        "count 3x4 --method SWEEP --wrap Left-Right --leaper King",
    ],
)
def test_choices_take_any_letter_case(knights, command):
    status, output, _ = knights(command)
    assert (status, output) == (0, knights(command.lower())[1])


def test_two_sides_as_two_arguments_get_a_hint():
    with pytest.raises(package.InputError, match=r"write \(6, 8\)"):
        package.count_tours(6, 8)


def test_help_opens_with_an_example_and_the_functions():
    opening = pydoc.plaintext.document(package).split("PACKAGE CONTENTS")[0]
    assert all(f"\n        {name} " in opening for name in ("count_tours", "find_tour", "Search"))
    assert ">>> " in opening
    assert doctest.testmod(package).failed == 0


def test_signatures_show_names_and_defaults():
    for call in (package.count_tours, package.Search):
        assert str(inspect.signature(call)).startswith("(board=8, start=None, *, end=None, ")
    assert str(inspect.signature(package.Search.push)) == "(self, square)"


@pytest.mark.parametrize("command", ["find", "list", "watch"])
def test_clues_steer_a_search(knights, command):
    status, output, _ = knights(f"{command} 3x4 --clue 1=a3 --clue 7=1,3 --clue 12=A2")
    assert status == 0
    assert output.endswith(f"{SMALL}\n")


def test_clues_are_counted_and_checked(knights):
    assert knights("count 3x4 --clue 1=a3 --clue 12=a2")[1] == "1\n"
    assert knights("check - --clue 7=c3", SMALL)[0] == 0
    assert (
        "step 7 is on c3 (row 1, column 3), not on a1" in knights("check - --clue 7=a1", SMALL)[1]
    )


@pytest.mark.parametrize(
    ("clues", "message"),
    [
        ("--clue 2=c1", "clashes with another clue for step 2"),
        ("--clue 3=a1 --clue 3=c1", "clashes with another clue for step 3"),
        ("--clue 13=a1", "from 1 to 12"),
        ("--clue 3=z9", "off the 3x4 board"),
    ],
)
def test_bad_clues(knights, clues, message):
    Path("board").write_text("S...\n..2.\n....")
    status, _, remarks = knights(f"find board {clues}")
    assert status == 2
    assert message in remarks
