"""The first cut: from text to *passages*, which are runs of lines that are worded alike.

A million lines of `Move 7: b3` are one passage, so they need not be read one by one.
"""

import functools
import io
import itertools
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from knights._model.squares import column_index
from knights._model.walk import PIECE
from knights._text.tokens import SPLIT, Line, is_rule, line_ends, lines_of

Part = TypeVar("Part")

FEW = 3  # the most squares that a title or a note mentions

_INDEX = r"(-?[0-9]{1,12}+)(?:\.0++)?+(?!\.?[0-9])"
_APART = r"[^\w\n-]*+"
_AXIS = "(?:row|col|column|[rcxy])"
_TWO = rf"(?<![\w.]){_INDEX}(?: *+[,;|\t]++ *+| ++){_INDEX}"
_BEFORE_STEP = rf"{_TWO}(?=[ ,;|\t]++[0-9]++[^\d\n]*+(?:\n|$))"
_PIECES = ("nx", "n", "kt", "s", "c")  # as in Nf3; S is German, and C French or Spanish
_SAMPLE = 120  # characters on each side of a line's first digit, which are enough to tell its form

# The spellings of a square, in lower case: b3, (2, 3), 2,3, row 2 column 3, and a bare 2 3.
ALGEBRAIC = (
    r"([a-z](?<![^\W\d_].)(?<![0-9]x)[a-z]{0,6}+)(?=[0-9])"
    r"(?!(?<=\bmove|\bstep)[0-9]+ *[:.=)])([0-9]{1,12}+)(?!\.?[0-9])"
)
BRACKETED = rf"[(\[{{]\s*+{_INDEX}\s*+[,;]?\s*+{_INDEX}\s*+[)\]}}]"
COMMA = rf"(?<![\w.,]){_INDEX},{_INDEX}(?!,\S)"
NAMED = rf"\b{_AXIS}{_APART}{_INDEX}{_APART}{_AXIS}{_APART}{_INDEX}"
BARE = rf"{_TWO}(?=[^\d\n]*+(?:\n|$))"


class Wording(NamedTuple):
    """What a line says, apart from the values of its numbers and squares."""

    spelling: str = ""  # the pattern of its squares, if it names any
    squares: int = 0
    words: tuple[str, ...] = ()
    numbers: int = 0  # counted only if it has no squares, or bare ones


@dataclass(eq=False, slots=True)
class Passage:
    line: int
    text: str
    wording: Wording
    numbers: "array[int]"  # two for each square
    rest: str  # the text with a NUL in place of each square

    @property
    def size(self) -> int:
        return len(self.numbers) // 2

    def squares(self) -> set[tuple[int, ...]]:
        return set(zip(self.numbers[::2], self.numbers[1::2], strict=True))


def passages_of(text: str) -> list[Passage]:
    parts = [part for run in _runs_of(text, 1) for part in _parts_of(*run) if run[0].text]
    samples: dict[str, str] = defaultdict(str)
    for part, wording in parts:
        if len(samples[wording.spelling]) < 20_000:
            samples[wording.spelling] += part.text[:20_000].lower() + "\n"
    patterns = {spelling: re.compile(_refined(spelling, it)) for spelling, it in samples.items()}
    return [_scanned(part, wording, patterns[wording.spelling]) for part, wording in parts]


def until_repeated(
    parts: list[Part], contents: Callable[[Part], set[int]], least: int = 1
) -> Iterator[list[Part]]:
    """Group parts by tour. The next begins at a part of `least` items or more, mostly old ones."""
    start, seen = 0, set[int]()
    for at, new in enumerate(map(contents, parts) if len(parts) > 1 else ()):
        if len(new) >= least and len(seen & new) > 0.7 * min(len(seen), len(new)):
            yield parts[start:at]
            start, seen = at, set()
        seen |= new
    yield parts[start:]


def _runs_of(text: str, line: int) -> Iterator[tuple[Line, Wording]]:
    data = text.encode(errors="replace")
    shapes = data.translate(bytes.maketrans(b"123456789", b"000000000"))
    if 2.1 * shapes.count(b"\n\n") > shapes.count(b"\n") > 10:  # the text is double-spaced
        shapes = shapes.replace(b"\n\n", b" \n")
    start, end, current = 0, 0, Wording()
    wording_of = functools.lru_cache(1 << 12)(_wording_of)
    for wording, run in itertools.groupby(io.BytesIO(shapes), wording_of):
        if wording is not None and wording != current:
            yield Line(line, lines := data[start:end].decode()), current
            line, start, current = line + line_ends(lines), end, wording
        end += sum(map(len, run))
    yield Line(line, data[start:].decode()), current


def _wording_of(shape: bytes) -> Wording | None:
    """`shape` is a line with 0 for every digit. A rule has no wording, and ends no passage."""
    first = max(0, shape.find(b"0"))
    line = shape[max(0, first - _SAMPLE) : first + _SAMPLE].decode(errors="ignore").lower()
    spelling, rest, squares = "", line, 0
    for other in [NAMED] if re.search("r0++c0", line) else [ALGEBRAIC, BRACKETED, COMMA, NAMED]:
        if squares <= FEW and (found := re.subn(other, " ", line))[1] > squares:
            spelling, (rest, squares) = other, found
    words = tuple(re.findall(r"[^\W\d]+", rest))
    if squares:
        return Wording(spelling, min(squares, FEW + 1), words)
    numbers = len(re.findall(r"0+(?:\.0+)?", line))
    if (words or numbers <= 3) and len(shape) < _SAMPLE and re.search(BARE, line):
        return Wording(BARE, 1, words, numbers)
    return None if is_rule(line) else Wording("", 0, words, numbers)


def _parts_of(run: Line, wording: Wording) -> Iterator[tuple[Line, Wording]]:
    """Lines of a square or a move stay together. Others may be whole tours, or rows of a grid."""
    text = run.text.removesuffix("\n")
    is_whole = 0 < wording.squares < FEW
    for line in [Line(run.number, text)] if is_whole else lines_of(text, run.number):
        heading, *rest = line.text.split(":", 2) if wording.squares > FEW else [""]
        if len(rest) == 1 and re.search(wording.spelling, heading.lower()):
            yield from _runs_of(heading + SPLIT + rest[0], line.number)  # Tour from a1: a1 b3 c5 d7
        else:
            yield line, wording


def _refined(spelling: str, sample: str) -> str:
    """Settles what one line leaves open: is the N of Nf3 a piece, and is a third number a step?"""
    squares = re.findall(spelling, sample) if spelling in (ALGEBRAIC, BARE) else []
    prefixes = Counter(letters[:-1] for letters, _ in squares if letters.isalpha())
    named = sum(prefixes[piece] for piece in _PIECES)
    if named > 0.4 * len(squares) and named + prefixes[""] > 0.8 * len(squares):
        return rf"(?<![a-z])(?!(?<=[0-9])x)(?:{'|'.join(_PIECES)})?([a-z])([0-9]{{1,12}})"
    has_three = spelling == BARE and 2 * len(re.findall(_BEFORE_STEP, sample)) > len(squares)
    are_steps = len({last for _, last in squares[:24]}) > 0.7 * len(squares[:24])
    return _BEFORE_STEP if has_three and are_steps else spelling


def _scanned(part: Line, wording: Wording, square: re.Pattern[str]) -> Passage:
    numbers, gaps, start = array("q"), [], 0
    text = part.text.lower() if wording.spelling else ""
    for word in wording.words if wording.spelling == ALGEBRAIC else ():
        text = text.replace(f"{word} ", " ")  # This saves trying each word as a column's name.
    while start < len(text):  # in pieces, to bound the memory; each ends just before a square
        following = square.search(text, start + PIECE)
        end = following.start() if following else len(text)
        found, start = square.split(text[start:end]), end
        gaps.append("\0".join(found[::3]))
        del found[::3]
        numbers.fromlist(list(map(_value_of, found)))
    return Passage(part.number, part.text, wording, numbers, "".join(gaps))


@functools.lru_cache(PIECE)
def _value_of(token: str) -> int:
    return column_index(token) if token.isalpha() else int(token)
