"""`print(search)`, `Search.svg()`, and the animations of `knights watch`."""

import bisect
from pathlib import Path
from xml.etree import ElementTree

import pytest

from knights import LimitError, Search
from svg_reading import elements, texts


def visible(svg, seconds):
    """The elements that an animation shows at that time, or with None where it cannot move."""
    found = []
    for part in ElementTree.fromstring(svg)[1:]:
        if (state := part.get("display")) is not None:
            *inside, timing = part
            if seconds is not None:
                times = list(map(float, timing.get("keyTimes").split(";")))
                at = bisect.bisect(times, seconds / float(timing.get("dur")[:-1])) - 1
                state = timing.get("values").split(";")[at]
            found += inside if state == "inline" else []
        else:
            found.append(part)
    return [ElementTree.tostring(part).strip() for part in found]


def test_print_shows_the_board(backend):
    search = Search((3, 4), "a1", backend=backend, prune=False)
    search.push("b3")
    search.push("d2")
    search.pop()
    assert str(search).splitlines() == [
        "3  .   N   .   .",
        "2  .   .   .   x",
        "1  1   .  (2)  .",
        "   a   b   c   d",
        "depth 2 of 12, pushes 2, pops 1",
        "moves: d2(1 tried) c1(2)",
    ]
    assert "depth 0 of 12" in str(Search((3, 4)))


def test_the_picture_shows_the_stack_the_candidates_and_what_was_tried(backend):
    search = Search((3, 4), "a1", backend=backend, prune=False)
    search.push("b3")
    search.push("d2")
    search.pop()
    svg = search.svg()
    places = {
        (it.text, float(it.get("x")) // 56, float(it.get("y")) // 56)
        for it in elements(svg, "text")
    }
    assert {("1", 1, 2), ("2", 3, 2), ("×", 4, 1)} <= places
    assert {"a1", "b3", "d2", "depth 2 of 12, pushes 2, pops 1"} <= set(texts(svg))
    assert search._repr_svg_() == svg


def test_a_deep_stack_shows_its_top():
    search = Search(8, "a1")
    names = search.next_tour().format("algebraic").split()
    assert names[-1] in texts(search.svg())
    assert names[0] not in texts(search.svg())


def test_a_vast_search_prints_a_part_and_refuses_a_picture():
    assert len(str(Search(300, "a1")).splitlines()) < 50
    with pytest.raises(LimitError, match="picture of a search"):
        Search(300).svg()


@pytest.mark.parametrize("prune", [True, False])
def test_each_moment_of_the_animation_is_the_picture_of_that_step(knights, prune):
    option = "" if prune else "--no-prune"
    assert knights(f"watch 3x4 --order fixed {option} --speed 4 -o search.svg") == (0, "", "")
    animation = Path("search.svg").read_text(encoding="utf-8")
    search = Search((3, 4), order="fixed", prune=prune)
    while search.tour is None:
        search.step()
        seconds = (sum(search.stats[:2]) + 0.5) / 4
        assert visible(animation, seconds) == visible(search.svg(), None)
    assert visible(animation, None) == visible(search.svg(), None)
    assert "script" not in animation


@pytest.mark.parametrize("name", ["search.svg", "search.txt"])
def test_a_limit(knights, name):
    status, _, remarks = knights(f"watch 8 --start a1 --limit 7 -o {name}")
    shown = Path(name).read_text(encoding="utf-8")
    assert (status, "pushes 7" in shown, "pushes 8" in shown) == (0, True, False)
    assert "stopped after 7 steps" in remarks


def test_an_exhausted_search_is_still_drawn(knights):
    assert knights("watch 3 --start a1 --no-prune -o search.svg")[0] == 1
    assert "pushes 14, pops 14" in Path("search.svg").read_text(encoding="utf-8")


def test_a_png_shows_where_the_search_stops(knights):
    pytest.importorskip("resvg_py")
    assert knights("watch 5 --limit 9 -o search.png")[0] == 0
    assert Path("search.png").read_bytes().startswith(b"\x89PNG")
