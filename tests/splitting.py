"""Makes small boards take the ways of large ones: halves, slices, forks and layers on disk."""

import math
import random
from contextlib import closing
from functools import partial

from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.deadline import Deadline
from knights._run.machine import Allowance
from knights._run.settings import make_settings
from knights._sweep import advance, compiled, files, routes, spilling
from knights._sweep.arena import Arena
from knights._sweep.crew import Crew
from knights._sweep.halves import ANY, Halves
from knights._sweep.limits import Limits
from knights._sweep.orders import Orders
from knights._sweep.slices import Node, Slicer, Stage, count_slice
from knights._sweep.splits import promising_splits

# Each of these takes pytest's `monkeypatch`.


def in_halves(patch):
    patch.setattr("knights._sweep.choice.SPLIT_SECONDS", 0)
    patch.setattr("knights._sweep.choice.PLANNING_SHARE", 0)


def in_slices(patch, levels):
    """No slice fits until it has fixed so many levels."""
    uncut = Slicer._uncut

    def too_large_at_first(slicer, node, memory):
        degrees, stage = node.piece.degrees, uncut(slicer, node, memory)
        is_cut = len(degrees.replace(ANY, "")) >= min(levels, len(degrees))
        return stage if is_cut else stage._replace(memory=2.0**50)

    in_halves(patch)
    patch.setattr(Slicer, "_uncut", too_large_at_first)
    patch.setattr(routes, "SLOW_DISK", 1e12)


def in_zones(patch):
    """Whenever a count has them, however small it is."""
    patch.setattr(compiled, "cramped_seconds", lambda halves, limits: math.inf)


def with_random_forks(patch, seed):
    def anywhere(slicer, node, bounds):
        turns = min(len(outline.bytes) for outline in slicer._outlines(node))
        chance = random.Random(f"{seed} {node.piece}")
        return chance.choice([*node.left, *range(1, turns)][:6])

    patch.setattr(Slicer, "_best_fork", anywhere)


def keep_forks_on_disk(patch, seed):
    """Each side's is after a random number of turns, or none."""

    def anywhere(outline, tails, read, bounds, disk):
        turns, chance = len(outline.bytes), random.Random(f"{seed} {outline.bytes.sum()}")
        return chance.choice([0, *range(turns)[-6:]])

    patch.setattr(spilling, "_turns_to_fork", anywhere)
    _only_on_disk(patch, "forks")


def _only_on_disk(patch, what):
    """If there is a work folder."""
    candidates = routes.Router._candidates

    def only_those(router, on_disk):
        is_kept = on_disk == what or not router._settings.workdir
        return candidates(router, on_disk) if is_kept else []

    patch.setattr(routes.Router, "_candidates", only_those)


def in_small_chunks(patch, size):
    patch.setattr(advance, "chunk_bytes", lambda room: size)


def keep_layers_on_disk(patch, chunk_cost=1 << 20, every=1):
    """Only `every` so many of them."""

    def stored(shelving, course):
        return sorted({*range(1, len(course.bytes), every), len(course.bytes)} - {0})

    _only_on_disk(patch, "layers")
    patch.setattr(routes, "cutting_for", lambda *_: files.Cutting(chunk_cost, 64, 128))
    patch.setattr(files.Shelving, "stored", stored)


def outgrowing(patch, numbers):
    """The chunks with these numbers find no room. Returns a list of those that have been asked."""
    asked, copy = [], Arena.copy

    def failing(arena, data):
        asked.append(len(data))
        if len(asked) in numbers:
            raise MemoryError
        return copy(arena, data)

    patch.setattr(Arena, "copy", failing)
    return asked


def counted_slices(patch):
    """Returns a list, to which each slice that a count begins here is added."""
    nodes = []

    def recording(crew, halves, leaf, report):
        nodes.append(leaf.node._replace(bases=()))
        return count_slice(crew, halves, leaf, report)

    patch.setattr(compiled, "count_slice", recording)
    patch.setattr("knights._sweep.slices.count_slice", recording)
    return nodes


# By each split that the planner could choose


def graph_for(board, *wishes, **more):
    return cycle_graph(make_problem(board, *wishes, **more).task(), Allowance(1 << 30, True))


def splits_of(graph):
    orders = Orders(graph, Deadline())
    return promising_splits(graph, orders, orders.promising())


def some_splits(graph, most):
    """So many with a mirror, and as many without. Every second lays its edges at other turns."""

    def varied(split, seed):
        earlier = [] if split.image else [split.with_earlier_edges(graph)] * 2
        return random.Random(seed).choice([*split.with_later_edges(graph), *earlier])

    splits = list(splits_of(graph))
    mirrored = [split for split in splits if split.image is not None]
    some = mirrored[:most] + [split for split in splits if split.image is None][:most]
    return [varied(split, x + graph.size) if x % 2 else split for x, split in enumerate(some)]


def across(patch, split):
    patch.setattr(
        compiled, "choose_halves", lambda graph, limits, **_: Halves(graph, split, limits)
    )


def halves_of(graph, split):
    return Halves(graph, split, Limits(graph, make_settings(memory="1GiB")))


def counts_by_every_cut(graph, most_splits=6):
    """By the split, and the levels that the slices fix: none, each one, and a run of three."""
    counts = {}
    for split in some_splits(graph, most_splits):
        halves = halves_of(graph, split)
        every = tuple(range(halves.width))
        for levels in [(), *zip(every), every[:3]]:
            counts[split, levels] = tours_in(graph, halves, slices_by(halves, levels))
    return counts


def slices_by(halves, levels):
    pieces = [halves.whole]
    for level in levels:
        pieces = [
            part
            for piece in pieces
            for part in (halves.parts(piece, level) if piece.degrees[level] == ANY else [piece])
        ]
    return pieces


def tours_in(graph, halves, pieces):
    with closing(Crew(1, Deadline())) as crew:
        count = partial(count_slice, crew, halves, report=lambda fraction: None)
        leaves = [Stage(Node(piece, (halves.depth,)), 0, 0) for piece in pieces if halves.depth]
        total = sum(leaf.node.piece.weight * count(leaf) for leaf in leaves)
    return graph.tours_each * total / halves.divisor
