"""What `knights check` says of a tour's shape. The closing move counts, if there is one."""

from typing import Any

from knights._model.symmetry import SYMMETRIES
from knights._model.tour import Tour


def as_json(tour: Tour) -> dict[str, Any]:
    closed = tour.is_closed
    if tour.board.wrap:
        return {"symmetries": None, "turns": None, "crossings": None, "magic": tour.is_magic}
    return {
        "symmetries": _symmetries(tour),
        "turns": tour.turns(closed),
        "crossings": tour.crossings(closed),
        "magic": tour.is_magic,
    }


def as_sentences(tour: Tour) -> str:
    """Each comes after a space. Most tours get none."""
    text = ""
    if not tour.board.wrap and (names := _symmetries(tour)):
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        text += f" It has {listed} symmetry."
    if tour.is_magic:
        text += " It is magic."
    return text


def _symmetries(tour: Tour) -> list[str]:
    found = tour.symmetries(tour.is_closed)
    return [symmetry for symmetry in SYMMETRIES if symmetry in found]
