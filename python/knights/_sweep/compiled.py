"""A compiled sweep: it follows one of its routes, here, on an executor or through a work folder."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Literal

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Edges
from knights._model.graph import Edge
from knights._run.deadline import Deadline
from knights._run.lottery import Lottery
from knights._run.progress import Meter, Report, part_of
from knights._run.settings import Cost, RefusalError, Settings
from knights._sweep.choice import choose_halves, cramped_seconds
from knights._sweep.crew import Crew, Result, Withdrawal
from knights._sweep.halves import Halves, Slice
from knights._sweep.limits import Limits
from knights._sweep.orders import Orders
from knights._sweep.rewind import USES, uses_by_slices, uses_bytes
from knights._sweep.routes import Route, Router
from knights._sweep.sampling import SAMPLING, Sampler
from knights._sweep.slices import COUNTING, Node, Slicer, Work, count_slice
from knights._sweep.zones import Bands, bands_of, has_zones, terms_of

if TYPE_CHECKING:
    from knights._sweep.folder import WorkFolder


class CompiledSweep:
    def __init__(self, graph: CycleGraph, settings: Settings) -> None:
        self._graph, self._settings, self._limits = graph, settings, Limits(graph, settings)
        # Python 3.11's cached_property would block other threads' counts.
        self._halves: Halves | None = None
        self._zoned: Zoned | Literal[False] | None = None
        self._routers: dict[Work, Router | RefusalError] = {}

    def cost(self, of_uses: bool = False) -> Cost:
        if not of_uses and (zoned := self.quicker_by_zones()):
            return zoned.cost()
        router = self.router(USES if of_uses else COUNTING)
        return router.cost(router.routes[0])

    def count(self, report: Report) -> int:
        graph, settings = self._graph, self._settings
        if settings.workdir is None:
            if zoned := self.quicker_by_zones():
                return zoned.count(report)
            return self._follow(self.router(), partial(self._tours, None), report)
        from knights._sweep.folder import WorkFolder

        with WorkFolder(settings.workdir, graph.title, graph.record) as folder:
            if folder.answer is not None:
                return folder.finish(folder.answer)
            split = folder.split(graph)
            if folder.bands and not (self._zoned and self._zoned.bands == folder.bands):
                self._zoned = Zoned(self._limits, folder.bands)
            if split is None and (zoned := self.quicker_by_zones()):
                folder.claim(bands=zoned.bands)
                return folder.finish(zoned.count(report))
            if split is None:
                router = self.router()
            else:
                halves = Halves(graph, split, self._limits)
                halves.levels = folder.levels
                router = Router(halves, COUNTING, self._limits, cutting=folder.cutting)
            folder.begin(router.halves, router.cutting)
            if folder.has_layers:
                router.routes.sort(key=lambda route: not route.shelving)
            return folder.finish(self._follow(router, partial(self._tours, folder), report))

    def uses(self, report: Report) -> tuple[int, Counter[Edge]]:
        return self._follow(self.router(USES), partial(uses_by_slices, self._graph), report)

    def sample(self, lottery: Lottery, report: Report) -> Generator[Edges, None, None]:
        """It takes only one route. A second would be chosen by where the tickets had fallen."""
        router = self.router(SAMPLING, lottery.bytes)
        route = min(router.routes, key=lambda route: route.is_gamble)
        with closing(route.crew()) as crew, suppress(MemoryError):
            yield from Sampler(self._graph, route, crew).draw(lottery, report)
            return
        raise router.outgrown()

    def quicker_by_zones(self) -> "Zoned | Literal[False]":
        """Each zone takes about half the memory of the whole, so it may need far fewer slices."""
        if self._zoned is None:
            self._zoned, limits = False, self._limits
            if has_zones(self._graph) and (whole := cramped_seconds(self._chosen_halves(), limits)):
                zoned = Zoned(limits, bands_of(Orders(self._graph, limits.deadline)))
                self._zoned = zoned.takes_less(whole) and zoned
        return self._zoned

    def _chosen_halves(self) -> Halves:
        graph, limits = self._graph, self._limits
        if self._halves is None:
            self._halves = choose_halves(graph, limits, for_slices=bool(graph.zone))
            if not graph.zone and not has_zones(graph) and cramped_seconds(self._halves, limits):
                self._halves = choose_halves(graph, limits, for_slices=True)
        return self._halves

    def router(self, work: Work = COUNTING, reserved: float = 0) -> Router:
        if work not in self._routers:
            halves = self._chosen_halves()
            if work is not COUNTING:  # An edge or a cycle can be mirrored, but not flipped.
                halves = halves.without_flip()
            if work is USES:
                reserved = uses_bytes(self._graph, halves)
            try:
                self._routers[work] = Router(halves, work, self._limits, reserved)
            except RefusalError as refusal:  # Its figure has taken some finding.
                self._routers[work] = refusal
        if isinstance(router := self._routers[work], RefusalError):
            raise router
        return router

    def _follow(
        self, router: Router, walk: Callable[[Route, Crew, Report], Result], report: Report
    ) -> Result:
        """The result by the first route that does not outgrow its memory."""
        if self._settings.announce:
            self._settings.announce(router.cost(router.routes[0]).seconds)
        meter = Meter(report, 0, 1)
        for route in router.in_turn():
            meter.start_again(1)
            with closing(route.crew()) as crew, suppress(MemoryError):
                return walk(route, crew, meter.next_part(1))
        raise router.outgrown()

    def _tours(self, folder: "WorkFolder | None", route: Route, crew: Crew, report: Report) -> int:
        slicer, root, halves = route.slicer, route.root, route.slicer.halves
        shares = {} if folder is None else folder.saved_slices()
        if folder is not None and route.shelving:
            on_disk = 1 - route.forecast.seconds / route.seconds
            bases = folder.sweep(crew, route.shelving, part_of(report, 0, on_disk))
            root, report = root._replace(bases=bases), part_of(report, on_disk, 1)
        root = root._replace(done=tuple(shares))
        if self._settings.executor is None:
            results = slicer.run(crew, root, route.forecast.bounds, count_slice, report)
        else:
            results = _on_executor(crew, route, root, report)
        with closing(results):
            for piece, cycles in results:
                shares[piece.degrees] = piece.weight * cycles
                if folder is not None:
                    folder.save_slice(piece.degrees, shares[piece.degrees])
        total = slicer.total(shares, root._replace(done=tuple(shares)))
        cycles, rest = divmod(total, halves.divisor)
        assert not rest, "each cycle is counted equally often"
        return self._graph.tours_each * cycles


class Zoned:
    """A count as a sum over the places of a tour's two ends. Each part has a folder of its own."""

    def __init__(self, limits: Limits, bands: Bands) -> None:
        self.bands, self._limits = bands, limits
        settings = limits.settings._replace(method="sweep", announce=None)
        self.terms = [
            (CompiledSweep(part, settings.within(name)), times)
            for name, part, times in terms_of(limits.graph, bands)
        ]

    def takes_less(self, seconds: float) -> bool:
        with suppress(LimitError):
            return all((seconds := seconds - sweep.cost().seconds) > 0 for sweep, _ in self.terms)
        self._limits.deadline.check()
        return False

    def cost(self) -> Cost:
        cost = Cost.in_turn([sweep.cost() for sweep, _ in self.terms])
        if cost.seconds > self._limits.most_seconds:
            raise self._limits.time_refusal(cost)
        return cost

    def count(self, report: Report) -> int:
        meter = Meter(report, 0, seconds := self.cost().seconds)
        if announce := self._limits.settings.announce:
            announce(seconds)
        return sum(times * it.count(meter.next_part(it.cost().seconds)) for it, times in self.terms)


def _on_executor(
    crew: Crew, route: Route, root: Node, report: Report
) -> Generator[tuple[Slice, int], None, None]:
    """Each worker is given a slice, which it cuts further to fit its memory."""
    slicer, bounds, withdrawal = route.slicer, route.forecast.bounds, Withdrawal()
    leaves = sorted(slicer.leaves(root, bounds), key=lambda leaf: -leaf.seconds)
    meter = slicer.meter(root, bounds, report)
    crew.release()  # Each task has memory of its own.
    task = partial(_count_alone, slicer.halves, route.room, slicer.most_seconds, withdrawal)
    calls = (partial(task, leaf.node, crew.deadline.remaining()) for leaf in leaves)
    with closing(crew.each(calls)) as results:
        try:
            for number, cycles in results:
                yield leaves[number].node.piece, cycles
                meter.next_part(leaves[number].seconds)(1)
        finally:
            withdrawal.set()


def _count_alone(
    halves: Halves,
    room: float,
    most_seconds: float,
    withdrawal: Withdrawal,
    node: Node,
    timeout: float,
) -> int:
    """A worker's task, which needs nothing but its arguments."""
    with closing(Crew(1, Deadline(max(0, timeout)), room)) as crew:
        slicer = Slicer(halves, COUNTING, crew.deadline, most_seconds)
        return slicer.count(crew, node, lambda fraction: withdrawal.check())
