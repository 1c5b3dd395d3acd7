"""Counts some slices of an unfinished work folder again, as a check on a new number.

    python bench/recount.py 10x9 FOLDER --memory 16GiB --slices 2

In place of each it counts its flip, if it has one, which the count never swept. That is done from
the first turn, with no fork on the disk, and with any late edges laid early. A large slice can take
far longer in that way, so it draws from the half of each zone's with the fewest loose ends.
"""

import argparse
import random
import sys
from contextlib import closing
from pathlib import Path

from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.settings import make_settings
from knights._sweep.crew import Crew
from knights._sweep.folder import WorkFolder
from knights._sweep.halves import ANY, Halves, Relabelling
from knights._sweep.limits import Limits
from knights._sweep.slices import COUNTING, Node, Slicer
from knights._sweep.zones import terms_of


def slice_named(halves, degrees):
    """With the weight that the count gave it."""
    piece = halves.whole
    while piece.degrees != degrees:
        [piece] = (
            part
            for part in halves.parts(piece)
            if all(own in (ANY, other) for own, other in zip(part.degrees, degrees, strict=True))
        )
    return piece


def flipped(piece, flip):
    """Unless the flip does not keep one of its degrees."""
    image = Relabelling(flip).of(piece.degrees) if flip else piece.degrees
    return piece._replace(degrees=image) if image.count(ANY) == piece.degrees.count(ANY) else piece


def recounts(graph, path, settings, most):
    """The name of each slice, its share in the folder, and its share now."""
    with WorkFolder(path, graph.title, graph.record) as folder:
        bands, split, levels = folder.bands, folder.split(graph), folder.levels
        saved = folder.saved_slices()
    for term in terms_of(graph, bands) if bands else ():
        if (path / term.name).exists():
            yield from recounts(term.graph, path / term.name, settings, most)
    if not saved:
        return
    limits = Limits(graph, settings)
    halves = Halves(graph, split, limits)
    halves.levels = levels
    top, bottom = (half._replace(late=()) for half in (split.top, split.bottom))
    other = Halves(graph, split._replace(top=top, bottom=bottom, flip=None), limits)
    slicer, room = Slicer(other, COUNTING, settings.deadline), limits.allowance.room
    names = sorted(filter(saved.get, saved), key=lambda it: (it.count("1"), it))
    names = names[: (len(names) + 1) // 2] if len(names) > 2 * most else names
    for degrees in random.Random(0).sample(names, min(most, len(names))):
        piece = flipped(slice_named(halves, degrees), split.flip)
        with closing(Crew(settings.threads, settings.deadline, 0.9 * room)) as crew:
            cycles = slicer.count(crew, Node(piece, (other.depth,)), lambda fraction: None)
        yield f"{path.name} {degrees} as {piece.degrees}", saved[degrees], piece.weight * cycles


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("board")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--closed", action="store_true")
    parser.add_argument("--memory")
    parser.add_argument("--slices", type=int, default=1, help="of each zone")
    args = parser.parse_args()

    settings = make_settings("sweep", memory=args.memory)
    graph = cycle_graph(make_problem(args.board, closed=args.closed).task(), settings.allowance())
    verdicts = []
    for name, saved, again in recounts(graph, args.folder, settings, args.slices):
        verdicts.append(saved == again)
        print(f"{name}: {saved}, and now {'the same' if saved == again else again}", flush=True)
    if not verdicts or not all(verdicts):
        sys.exit("Some slices differ." if verdicts else "The folder has no slices.")


if __name__ == "__main__":
    main()
