"""Memory for chunks, which is used again instead of being returned to the system.

Touching a fresh page costs more than filling it with counts. So chunks are cut from large regions,
for which NumPy asks the system for huge pages, and a dead chunk leaves a gap for the next.
"""

import math
import threading
import weakref
from bisect import bisect_left
from collections import deque
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = bytes | memoryview

SMALL = 1 << 15  # bytes, below which the heap serves as well
# The least and the most. The C library may keep a smaller block for itself once it is freed.
REGION_BYTES = 1 << 25, 1 << 27
ALIGNMENT = 64
HUGE_PAGE = 1 << 21  # Each region that is full may have touched most of one more.


class Arena:
    """Safe on any thread. A piece is given back when the last view of it has gone.

    This is where memory is measured: it raises `MemoryError` rather than touch more than `room`.
    """

    def __init__(self, room: float = math.inf) -> None:
        self.room = room
        self._used = 0
        self._regions: list[NDArray[np.uint8]] = []
        self._touched: list[int] = []  # how far each region has ever been used
        self._gaps: list[tuple[int, int, int]] = []  # region, start and stop, in order
        self._dead: deque[tuple[int, int, int]] = deque()  # A finalizer must not wait for a lock.
        self._lock = threading.Lock()

    @property
    def used(self) -> int:
        """The bytes of the pieces that are alive."""
        with self._lock:
            self._bury()
            return self._used

    def copy(self, data: Bytes) -> Bytes:
        if len(data) < SMALL:
            return bytes(data)
        piece = self.blank(len(data))
        np.copyto(np.frombuffer(piece, np.uint8), np.frombuffer(data, np.uint8))  # without the GIL
        return piece

    def blank(self, size: int) -> memoryview:
        if size < SMALL:
            return memoryview(bytearray(size))
        with self._lock:
            self._bury()
            region, start, stop = self._fill_gap(size + -size % ALIGNMENT)
            self._touched[region] = max(self._touched[region], stop)
            self._used += stop - start
        piece = self._regions[region][start : start + size]
        weakref.finalize(piece, self._dead.append, (region, start, stop))
        return piece.data

    def _bury(self) -> None:
        while self._dead:
            region, start, stop = self._dead.pop()
            self._open_gap(region, start, stop)
            self._used -= stop - start

    def _fill_gap(self, size: int) -> tuple[int, int, int]:
        """Taking the first gap that fits leaves the end of the last region untouched."""
        used = [touched for touched in self._touched if touched]
        spare = max(0, self.room - sum(used) - HUGE_PAGE * len(used[1:]))
        for index, (region, start, stop) in enumerate(self._gaps):
            if start + size <= min(stop, self._touched[region] + spare):
                rest = [(region, start + size, stop)] if stop > start + size else []
                self._gaps[index : index + 1] = rest
                return region, start, start + size
        if size > spare:
            if not self._drop_empty_region():
                raise MemoryError("the count has outgrown its memory")
            return self._fill_gap(size)
        usual = int(np.clip(self.room, *REGION_BYTES))
        self._regions.append(np.empty(max(usual, 4 * size), np.uint8))
        self._touched.append(0)
        self._gaps.append((len(self._regions) - 1, 0, len(self._regions[-1])))
        return self._fill_gap(size)

    def _drop_empty_region(self) -> bool:
        """A chunk with a vast block may be larger than any, and so need its pages elsewhere."""
        for index, (region, start, stop) in enumerate(self._gaps):
            if stop - start == len(self._regions[region]):
                self._regions[region], self._touched[region] = np.empty(0, np.uint8), 0
                del self._gaps[index]
                return True
        return False

    def _open_gap(self, region: int, start: int, stop: int) -> None:
        gaps = self._gaps
        index = bisect_left(gaps, (region, start))
        if index < len(gaps) and gaps[index][:2] == (region, stop):
            stop = gaps.pop(index)[2]
        if index and gaps[index - 1][::2] == (region, start):
            index -= 1
            start = gaps.pop(index)[1]
        gaps.insert(index, (region, start, stop))
