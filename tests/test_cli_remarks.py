"""Options that do less than people expect, and the remarks that say what to write instead."""

import pytest

from knights._cli import main


@pytest.fixture
def remarks(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(command):
        assert main(command.split()) == 0
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("command", "name", "advice"),
    [
        ("find 5", "tour.json", "--format json"),
        ("find 5", "TOUR.CSV", "--format csv"),
        ("list 3x4", "tours.json", "--format json"),
        ("list 3x4", "tours.csv", "--format csv"),
        ("count 5 --start a1", "count.json", "--json"),
        ("count 3x4 --table", "table.csv", "--json"),
    ],
)
def test_a_name_chooses_no_format_and_the_advice_works(remarks, tmp_path, command, name, advice):
    assert remarks(f"{command} -o plain.txt") == ""
    assert remarks(f"{command} -o {name}").endswith(f", add {advice}\n")
    assert (tmp_path / name).read_text() == (tmp_path / "plain.txt").read_text()
    assert remarks(f"{command} -o {name} {advice}") == ""
    assert "," in (tmp_path / name).read_text()


def test_a_format_that_was_asked_for_needs_no_remark(remarks):
    assert remarks("find 5 --format grid -o tour.json") == ""
