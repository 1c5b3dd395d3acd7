"""The tours with both ends free, as a sum over the *zones* in which those ends lie.

On a graph with two colours and an even size, a tour has an end of each colour. Most of a layer is
the states in which just one has been swept, and if its colour is known, half of those are gone.
"""

from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from knights._model.cycles import CycleGraph, Vertices
from knights._sweep.orders import Orders
from knights._sweep.splits import involutions

Bands: TypeAlias = list[list[int]]  # four sets of vertices, from the top down
Places: TypeAlias = tuple[tuple[int, ...], ...]  # the bands for the end of each colour

_HALVES: Places = (0, 1), (2, 3)


class Term(NamedTuple):
    name: str  # by the bands in which the end of each colour lies
    graph: CycleGraph
    times: int  # with its mirror images


def has_zones(graph: CycleGraph) -> bool:
    is_free = graph.is_open and not graph.ends and not graph.zone
    return is_free and graph.size % 2 == 0 and graph.colours is not None


def bands_of(orders: Orders) -> Bands:
    """Those next to the middle are as large as the frontier."""
    order = orders.promising()[0]
    middle = len(order) // 2
    width = min(int(orders.widths(order).max()), middle // 2)
    cuts = 0, middle - width, middle, middle + width, len(order)
    return [sorted(order[first:stop].tolist()) for first, stop in pairwise(cuts)]


def terms_of(graph: CycleGraph, bands: Bands) -> list[Term]:
    """By the half that each end is in. If that is the same, then by the band of one of them."""
    colours, symmetries = np.array(graph.colours), list(involutions(graph))

    def ends_in(places: Places) -> list[Vertices]:
        zones = (np.array([v for x in it for v in bands[x]], np.int32) for it in places)
        return [zone[colours[zone] == colour] for colour, zone in enumerate(zones)]

    alike: dict[frozenset[int], list[Places]] = {}
    for places in product(_HALVES, repeat=2):
        ends = np.concatenate(ends_in(places))
        images = (frozenset(image[ends].tolist()) for image in symmetries)
        key = next((image for image in images if image in alike), frozenset(ends.tolist()))
        alike.setdefault(key, []).append(places)

    terms = []
    for places, *mirrored in alike.values():
        parts = [places]
        if places[0] == places[1]:  # Ends of the commoner colour lead to the more states.
            zero, one = map(len, ends_in(places))
            parts = [((x,), places[1]) if zero >= one else (places[0], (x,)) for x in places[0]]
        for part in parts:
            if all(map(len, zones := ends_in(part))):
                name = "-".join(["ends", *("".join(map(str, it)) for it in part)])
                zone = tuple(sorted(np.concatenate(zones).tolist()))
                within = replace(graph, zone=zone, has_ends_together=places[0] == places[1])
                terms.append(Term(name, within, 1 + len(mirrored)))
    return terms
