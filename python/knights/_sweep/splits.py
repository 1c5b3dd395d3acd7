"""Ways to divide a graph into two halves, which share only the vertices of a *separator*."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.cycles import CycleGraph, Vertices
from knights._sweep.orders import GROWTH, Orders, log_cost, places_in
from knights._sweep.turns import Half

# A split's cost is guessed in layers as wide as its separator.
LAST_LAYERS = 8  # which take most of a half's time
BULK_SHARE = 0.3  # of the whole sweep's cost, which a half has wherever it ends
INNER_EDGE_LAYERS = 0.7
APEX_EDGE_LAYERS = 0.2  # One turn lays several.
IMBALANCE = 1.04  # for each vertex that one half has more than the other
HOPELESS = GROWTH**4  # times the best guess; such a split is not worth planning
FIRST_LEVELS = 4  # about how many a long count's slices fix
MOST_EARLY_SPLITS = 2  # They come in pairs that are each other's images, but for the apex.

# Where a symmetry that leaves each half in its place takes each level. None stands for a level
# with an edge that it takes to the other half, since it does not keep that level's degree.
Flip: TypeAlias = tuple[int | None, ...]


class Split(NamedTuple):
    """Each edge within the separator belongs to one half, unless a symmetry keeps it in place.

    Such an edge is *shared*. Either half may lay it, and counts twice if it does not. A cycle is
    then counted four times for each shared edge, whether it has that edge or not.
    """

    top: Half
    bottom: Half
    image: tuple[int, ...] | None  # If a symmetry swaps the halves, where it takes each level.
    flip: Flip | None = None

    @classmethod
    def from_json(cls, data: Any) -> Self:
        def frozen(part: Any) -> Any:
            return tuple(map(frozen, part)) if isinstance(part, list) else part

        top, bottom, *symmetries = frozen(data)
        return cls(Half(*top), Half(*bottom), *symmetries)

    def with_later_edges(self, graph: CycleGraph) -> Iterator[Self]:
        """Laid late, the separator's edges cost the whole more, but slices share smaller layers."""
        separator = self.top.separator
        for late in dict.fromkeys([tuple(v for v in separator if v != graph.apex), separator]):
            yield self._replace(
                top=self.top._replace(late=late), bottom=self.bottom._replace(late=late)
            )

    def with_earlier_edges(self, graph: CycleGraph) -> Self:
        """Each of the separator's edges goes to the half that can lay it longest before its end.

        Slices that fix a level repeat no work after its last edge. This would spoil a mirror.
        """
        after = [_turns_after(graph, half) for half in (self.top, self.bottom)]
        spare, shares = self.turns_to_spare(graph), [list[tuple[int, int]]() for _ in after]
        for u, v in self.top.edges + self.bottom.edges:
            in_top, in_bottom = (min(max(turns[u]), max(turns[v])) for turns in after)
            shares[in_bottom > in_top].append((u, v) if spare[u] >= spare[v] else (v, u))
        top, bottom = _laying(graph, self.top, shares[0]), _laying(graph, self.bottom, shares[1])
        split = self._replace(top=top, bottom=bottom)
        symmetries = ([*it.tolist(), graph.apex] for it in involutions(graph))
        return split._replace(flip=_first_flip(split, symmetries))

    def turns_to_spare(self, graph: CycleGraph) -> dict[int, int]:
        """How long before the end of both halves each level has had its edges from outside."""
        top, bottom = (_turns_after(graph, half) for half in (self.top, self.bottom))
        return {vertex: min(top[vertex] + bottom[vertex]) for vertex in top}

    def mirror(self, graph: CycleGraph) -> Vertices:
        """The image of each vertex and the apex; or if the halves are not swapped, itself."""
        mirror = np.arange(graph.size + 1, dtype=np.int32)
        if self.image is not None:
            ones, others = list(self.top.order), list(self.bottom.order)
            mirror[ones], mirror[others] = others, ones
            mirror[list(self.top.separator)] = np.take(self.top.separator, self.image)
        return mirror


class _Cut(NamedTuple):
    log_cost: float
    order: Vertices
    top: NDArray[np.bool_]
    mirror: Vertices | None


def sliceable_splits(graph: CycleGraph, orders: Orders, through: list[Vertices]) -> Iterator[Split]:
    """For a count in many slices. Those with a mirror come first, and have half the work."""

    def lead(split: Split) -> int:
        return sum(sorted(split.turns_to_spare(graph).values())[-FIRST_LEVELS:])

    splits = list(promising_splits(graph, orders, through, for_slices=True))
    lopsided = [split for split in splits if split.image is None]
    for split in splits:
        yield from (split, *split.with_later_edges(graph)) if split.image else ()
    for split in sorted(lopsided, key=lead, reverse=True)[:MOST_EARLY_SPLITS]:
        yield split.with_earlier_edges(graph)
    for split in lopsided:
        yield from (split, *split.with_later_edges(graph))


def promising_splits(
    graph: CycleGraph, orders: Orders, through: list[Vertices], for_slices: bool = False
) -> Iterator[Split]:
    """Splits across the orders `through`, by their guessed cost.

    Where there are two colours, a separator can be made of one, and then has no edges within it.
    `for_slices`, each order is cut on both sides of its middle, and the apex's edges will wait.
    """
    symmetries, cuts = list(involutions(graph)), []
    mirrors = [] if graph.forced else symmetries  # Halves cannot share a forced edge.
    ends = np.array(graph.neighbours[graph.apex] if graph.is_open and not for_slices else [], int)
    colours = [] if graph.colours is None else [np.equal(graph.colours, c) for c in (0, 1)]
    for order in through:
        bulk = log_cost(orders.widths(order)) + np.log(BULK_SHARE)
        for lagging in (order, *(orders.delayed(order, colour) for colour in colours)):
            costs, imbalance = _log_costs(graph, orders, lagging, ends)
            place = places_in(lagging)
            for mirror in mirrors:
                size = _mirrored_prefix(graph, place, mirror)
                if size:  # The imbalance is in the separator.
                    cost = costs[size - 1] + np.log(GROWTH) * imbalance[size - 1]
                    cuts.append(_Cut(np.logaddexp(cost, bulk), order, place < size, mirror))
            costs = np.logaddexp(costs, bulk) + np.log(2) + np.log(IMBALANCE) * np.abs(imbalance)
            costs[np.abs(imbalance) > max(2, graph.size // 4)] = np.inf
            for allowed in (imbalance >= 0, imbalance <= 0) if for_slices else (True,):
                own = np.where(allowed, costs, np.inf)
                cuts.append(_Cut(own.min(), order, place <= own.argmin(), None))

    seen: set[tuple[bytes, bool]] = set()
    both_ways = [*through, *(order[::-1] for order in through)]
    hopeless = min(cut.log_cost for cut in cuts) + np.log(HOPELESS)
    for cut in sorted(cuts, key=lambda cut: round(cut.log_cost, 6)):
        if cut.log_cost < hopeless and (cut.top.tobytes(), cut.mirror is None) not in seen:
            seen.add((cut.top.tobytes(), cut.mirror is None))
            top = orders.narrowest_through(cut.top, both_ways)
            flips = [[*it.tolist(), graph.apex] for it in symmetries if cut.top[it[top]].all()]
            if cut.mirror is not None:
                split = _mirrored(graph, cut, top, [*cut.mirror.tolist(), graph.apex], flips)
            elif (bottom := _beyond(graph, cut.top)).any():
                split = _lopsided(graph, cut, top, orders.narrowest_through(bottom, both_ways))
            else:
                continue
            if not split.top.separator:  # The graph is in pieces, so the halves would never meet.
                continue
            yield split._replace(flip=_first_flip(split, flips))


def involutions(graph: CycleGraph) -> Iterator[Vertices]:
    """The symmetries of the graph and its ends that are their own inverses."""

    def codes(edges: NDArray[np.int32]) -> NDArray[np.int64]:
        ones, others = edges.T.astype(np.int64)
        return np.sort(np.minimum(ones, others) * graph.size + np.maximum(ones, others))

    ends = sorted(graph.neighbours[graph.apex]) if graph.is_open else []
    for image in graph.images():
        moved = [*image.tolist(), graph.apex]
        if (
            np.array_equal(image[image], np.arange(graph.size))
            and sorted(image[ends].tolist()) == ends
            and {(moved[u], moved[v]) for u, v in graph.forced} == graph.forced
            and np.array_equal(codes(image[graph.edges]), codes(graph.edges))
        ):
            yield image


def _turns_after(graph: CycleGraph, half: Half) -> dict[int, list[int]]:
    """For each vertex of the separator, the turns that follow each of its swept neighbours."""
    after = {vertex: turns for turns, vertex in enumerate(reversed(half.order), 1)}
    return {v: [after[u] for u in graph.neighbours[v] if u in after] or [0] for v in half.separator}


def _laying(graph: CycleGraph, half: Half, edges: list[tuple[int, int]]) -> Half:
    """An edge to the apex is laid with its vertex's others; or if that has none, at the end."""
    centres = {u for u, v in edges if graph.apex not in (u, v)}
    turned = ((v, u) if v == graph.apex and u not in centres else (u, v) for u, v in edges)
    return half._replace(edges=tuple(turned), late=(graph.apex,))


def _first_flip(split: Split, symmetries: Iterable[list[int]]) -> Flip | None:
    return next(filter(None, (_flip(split, it) for it in symmetries)), None)


def _flip(split: Split, symmetry: list[int]) -> Flip | None:
    """None unless it keeps each half's vertices, moves a level, and commutes with the mirror."""
    top, separator = split.top, split.top.separator
    if any({symmetry[v] for v in part} != set(part) for part in (top.order, separator)):
        return None
    flip = [separator.index(symmetry[vertex]) for vertex in separator]
    image = split.image or range(len(flip))
    if [flip[x] for x in image] != [image[x] for x in flip]:
        return None
    uneven: set[int] = set()
    for edges in (top.edges, top.shared):
        own = Counter(map(frozenset, edges))
        flipped = Counter(frozenset((symmetry[u], symmetry[v])) for u, v in edges)
        uneven.update(*(own - flipped), *(flipped - own))
    kept = tuple(None if separator[level] in uneven else level for level in flip)
    return kept if any(to not in (None, level) for level, to in enumerate(kept)) else None


def _log_costs(
    graph: CycleGraph, orders: Orders, order: Vertices, ends: Vertices
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """For a top of each size from 1: a half's cost, and how many more vertices the bottom has."""

    def spanning(firsts: Vertices, stops: Vertices) -> NDArray[np.int64]:
        changes = np.bincount(np.minimum(firsts, stops), minlength=graph.size)
        return np.cumsum(changes - np.bincount(stops, minlength=graph.size))

    place = places_in(order)
    arrival, (ones, others) = orders.arrivals(place), graph.edges.T
    widths = spanning(arrival, place)
    inner = spanning(
        np.maximum(arrival[ones], arrival[others]), np.minimum(place[ones], place[others])
    )
    layers = LAST_LAYERS + INNER_EDGE_LAYERS * inner
    layers += APEX_EDGE_LAYERS * spanning(arrival[ends], place[ends])
    imbalance = graph.size - widths - 2 * np.arange(1, graph.size + 1)
    return np.log(GROWTH) * widths + np.log(layers), imbalance


def _mirrored_prefix(graph: CycleGraph, place: Vertices, mirror: Vertices) -> int:
    """The most vertices, in order, that neither meet their own images nor have an edge to one."""
    ones, others = graph.edges.T
    touching = np.maximum(place[ones], place[mirror[others]]).min(initial=graph.size)
    also = np.maximum(place[others], place[mirror[ones]]).min(initial=graph.size)
    return int(min(touching, also, np.maximum(place, place[mirror]).min()))


def _beyond(graph: CycleGraph, top: NDArray[np.bool_]) -> NDArray[np.bool_]:
    beyond = ~top
    beyond[graph.edges[top[graph.edges[:, ::-1]]]] = False
    return beyond


def _separator(cut: _Cut, top: Vertices, bottom: Vertices) -> list[int]:
    return list(cut.order[~np.isin(cut.order, np.concatenate([top, bottom]))].tolist())


def _inner_edges(graph: CycleGraph, separator: list[int]) -> list[tuple[int, int]]:
    """Roughly from the top down, each with its busier end first, so that they make few stars."""
    level = {vertex: level for level, vertex in enumerate(separator)}
    edges = [(u, v) for u in separator for v in graph.neighbours[u] if level.get(v, -1) > level[u]]
    degree = Counter(end for edge in edges for end in edge)
    edges.sort(key=lambda edge: level[edge[0]] + level[edge[1]])
    return [(u, v) if degree[u] >= degree[v] else (v, u) for u, v in edges]


def _lopsided(graph: CycleGraph, cut: _Cut, top: Vertices, bottom: Vertices) -> Split:
    separator = _separator(cut, top, bottom)
    separator[len(separator) // 2 : len(separator) // 2] = [graph.apex] * graph.is_open
    edges = _inner_edges(graph, separator)
    return Split(
        Half(tuple(top.tolist()), tuple(separator), tuple(edges[: len(edges) // 2])),
        Half(tuple(bottom.tolist()), tuple(separator), tuple(edges[len(edges) // 2 :])),
        None,
    )


def _mirrored(
    graph: CycleGraph, cut: _Cut, top: Vertices, mirror: list[int], flips: list[list[int]]
) -> Split:
    """The separator is ordered so that the mirror reverses it, but for the vertices that stay."""
    bottom = np.array(mirror, np.int32)[top]
    between = _separator(cut, top, bottom)
    firsts = [v for index, v in enumerate(between) if mirror[v] in between[index + 1 :]]
    fixed = [v for v in between if mirror[v] == v] + [graph.apex] * graph.is_open
    separator = [*firsts, *fixed, *(mirror[v] for v in reversed(firsts))]

    edges = _inner_edges(graph, separator)
    place = {frozenset(edge): x for x, edge in enumerate(edges)}
    for flip in flips:  # An edge and its flip go to the same half, if they are next to each other.
        if {flip[v] for v in separator} == set(separator):
            edges.sort(key=lambda it: min(place[frozenset(x)] for x in (it, np.take(flip, it))))
    own, shared, taken = [], [], set()
    for u, v in edges:
        if {u, v} == {mirror[u], mirror[v]}:
            shared.append((u, v))
        elif frozenset((mirror[u], mirror[v])) not in taken:
            own.append((u, v))
            taken.add(frozenset((u, v)))
    images = tuple((mirror[u], mirror[v]) for u, v in own)
    return Split(
        Half(tuple(top.tolist()), tuple(separator), tuple(own), tuple(shared)),
        Half(tuple(bottom.tolist()), tuple(separator), images, tuple(shared)),
        tuple(separator.index(mirror[v]) for v in separator),
    )
