"""The tokeniser of grids, lists and drawings: from a file's bytes to lines, numbers and squares.

`decode` and `tidy` make plain text, without the notations of other programs. A `Line` of it splits
into *tokens*, and a token that is a number, a letter or a mark is a *cell*. A `Passage` is a run of
lines that are worded alike, with the squares that they name: a million lines of `Move 7: b3` are
one passage, so they need not be read one by one.
"""

import functools
import io
import itertools
import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from json import detect_encoding
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, LimitError
from knights._model.squares import column_index
from knights._model.walk import PIECE
from knights._run.checks import shown

Numbers: TypeAlias = NDArray[np.int64]

MAX_BYTES = 256 << 20
MAX_NESTING = 32
LARGEST = 10**12  # Every larger number is read as this one.
FEW = 3  # the most squares that a title or a note mentions

DELIMITERS = "|;\t,"  # the first that splits the rows well is used
FOLD = "\f"  # a line end that we take out, and that line numbers must still count
SPLIT = "\v\n"  # a line end that we insert, and that they must not. `decode` leaves neither.
TO_SPACES = str.maketrans(dict.fromkeys(DELIMITERS, " "))
BRACKETS_TO_SPACES = str.maketrans(dict.fromkeys("[]{}():\\" + FOLD, " "))

# The kinds of token.
WORD = r"\b(?!null|none|nan?\b|xx)[^\W\d_]{2,}+"  # and so not a cell
TITLE = rf"(?=\w{{3}}){WORD}(?: {WORD}){{0,2}}[ :#]*+[0-9]*+[:.]?"  # `Tour 7:`, which is no row
HOLES = frozenset("#■█")  # the marks that mean nothing else
UNVISITED = r"(?i:0+|-1|[^\w\s#]+|_+|x+|null|none|nan|n/?a)"
_NUMBER = r"[-+]?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]{1,3})?"
_CELL = rf"{_NUMBER}|[^\w\s]++|[a-zA-Z]|{UNVISITED}"

_LOOK_ALIKES = {
    "-": "─━═┄┅┈┉╌╍\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}",
    "|": "│┃║┆┇┊┋╎╏",
    ",": "\N{IDEOGRAPHIC COMMA}",
    ".": "\N{IDEOGRAPHIC FULL STOP}·•",
    "x": "×✕✗",
    "\N{LATIN LETTER GLOTTAL STOP}": "\ufffd",  # Bytes that are not UTF-8 are mostly in words.
    '"': "“”\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}",
    "\n": "\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}",
}
_BOX_DRAWING = range(0x2500, 0x2580)
_AXIS_LABELS = r"(?im)\[,[0-9]++\]|\[[0-9]++,\]|^ *+row *+[0-9]++ *+:(?![^\n]*col)"
_MATLAB = r"\[(\s*+-?[0-9]++(?:[ ,]++-?[0-9]++)++ *+;[-0-9\s,;]*+)\];?"
_ONLY_NUMBERS = bytes(code if code in b"-0123456789" else ord(" ") for code in range(256))

_OPEN, _CLOSE, _INNER = r"[\[{(]", r"[\]})]", r"[^\[\]{}()]"
_GROUP = rf"{_OPEN}{_INNER}*+{_CLOSE}"
_CUT_SHORT = rf"{_OPEN}\s*+[0-9][\s0-9,]*+"
_NESTED = rf"{_OPEN}\s*+(?:{_GROUP}(?:[\s,]*+{_GROUP})*+|{_CUT_SHORT})"
_ROW_GROUP = rf"(?={_OPEN}\s*+[^\s,\[\]{{}}()]*+\s*+{_INNER}){_GROUP}"  # with more than one cell
_ROWS = rf"{_ROW_GROUP}(?:[ \t,{FOLD}]*+{_ROW_GROUP})++"
_BETWEEN = rf"{_CLOSE}[\s,]*+{_OPEN}"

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


# Plain text


class InputTooLarge(InputError, LimitError):
    """Text past a stated limit."""


def decode(source: object, limit: int = MAX_BYTES) -> str:
    """Text with ASCII digits and punctuation, and with only "\\n" to end a line."""
    if not isinstance(source, str | bytes | bytearray):
        raise InputError(
            f"text must be a str or bytes, not {shown(source)}; for a file, give its contents"
        )
    check_size(len(source), limit)
    text = source if isinstance(source, str) else source.decode(detect_encoding(source), "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").replace("\v", "\n")
    if not text.isascii():
        text = text.translate({ord(character): _plain(character) for character in set(text)})
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]{0,40}[mHJK]", "", text)  # a terminal's colours and clearing
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        raise InputError("this is not a text file; save a spreadsheet as CSV, and text as UTF-8")
    if _has_brackets(text) and re.search(rf"{_OPEN}(?:\s*+{_OPEN}){{{MAX_NESTING}}}", text):
        raise nested_too_deeply()
    return text


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputTooLarge(f"the text is too long: the limit is {limit >> 20} MiB")


def nested_too_deeply() -> InputTooLarge:
    return InputTooLarge(f"the brackets are nested too deeply: the limit is {MAX_NESTING} levels")


def _plain(character: str) -> str:
    for plain, look_alikes in _LOOK_ALIKES.items():
        if character in look_alikes:
            return plain
    if ord(character) in _BOX_DRAWING:
        return "+"
    if character.isdecimal():
        return str(int(character))
    category = unicodedata.category(character)
    if category == "Cf":  # invisible, like a byte-order mark
        return ""
    # Only full-width forms: a superscript must not become a digit of the number beside it.
    if unicodedata.decomposition(character).startswith("<wide>"):
        return unicodedata.normalize("NFKC", character)
    return " " if category == "Zs" else character


def tidy(text: str) -> str:
    """The same tables in plain notation, with each nested list on one line."""
    if "&" in text and "\\\\" in text:
        text = _from_latex(text)
    if ";" in text and "[" in text:
        text = re.sub(_MATLAB, lambda it: _with_row_ends(f";;{it[1]};;", ";"), text)
    if "np." in text:
        text = re.sub(r"np\.u?int[0-9]{1,2}\((-?[0-9]++)\)", r"\1", text)
    if "[,1]" in text or (":" in text and "row" in text.lower()):
        text = re.sub(_AXIS_LABELS, lambda label: " " * len(label[0]), text)  # R's, or `Row 1:`
    text = text.replace(">>> ", "").replace('="', "  ")
    text = text.replace('"', " ").replace("'", " ").replace("`", " ")
    if "**" in text:
        text = re.sub(r"(?<![\w*])\*\*(\w++)\*\*(?![\w*])", r"  \1  ", text)
    if ",0" in text and ";" in text and not re.search(",(?!0+\\b)[0-9]", text):
        text = re.sub(r"(?<=[0-9]),(?=0)", ".", text)  # a spreadsheet's 12,0
    if _has_brackets(text):
        text = re.sub(_NESTED, lambda nest: nest[0].replace("\n", FOLD), text)
    return text


def _has_brackets(text: str) -> bool:
    return "[" in text or "(" in text or "{" in text


def _from_latex(text: str) -> str:
    text = re.sub(r"\\(?:begin|end)(?:\{[^{}\n]*+\})++|\$", "", text)
    text = re.sub(r"(?m)^ *+\\(?:hline|[a-z]{3,6}rule) *+$", "---", text)
    text = re.sub(r"\\(?:text|math)[a-z]{2}\{(\w++)\}", r"\1", text.replace("\\hline", ""))
    return _with_row_ends(text, r"\\\\").replace("&", ";")


def _with_row_ends(text: str, mark: str) -> str:
    return re.sub(rf"{mark} *+(\n?)", lambda end: end[1] or SPLIT, text)


# Lines, tokens and numbers


class Line(NamedTuple):
    number: int
    text: str
    after: str = ""  # what is above a paragraph's first row: "words" or "blank"
    passage: int = 0  # the index of the passage that holds it

    def tokens(self) -> list[str]:
        return self.text.translate(TO_SPACES).split()

    def steps(self) -> list[int]:
        return steps_among(self.tokens())


def line_ends(text: str) -> int:
    """How many line ends the text had before it was tidied."""
    return text.count("\n") + text.count(FOLD) - text.count(SPLIT[0])


def lines_of(text: str, number: int = 1) -> Iterator[Line]:
    for line in text.split("\n"):
        yield Line(number, line.removesuffix(SPLIT[0]))
        number += 1 + line_ends(line)


def table_lines(text: str, number: int = 1) -> Iterator[Line]:
    """The lines, with one for each row of a nested list."""

    def in_rows(nest: re.Match[str]) -> str:
        rows = re.sub(_BETWEEN, lambda gap: FOLD * gap[0].count(FOLD) + SPLIT, nest[0][1:-1])
        return SPLIT + rows + SPLIT

    return lines_of(re.sub(_ROWS, in_rows, text) if _has_brackets(text) else text, number)


def is_cell(token: str) -> bool:
    return token.isdecimal() or re.fullmatch(_CELL, token) is not None


def number_in(cell: str) -> int | None:
    """The whole number that a cell such as `12`, `012` or `12.0` holds, if it holds one."""
    if cell.isdecimal() and len(cell) < 10:
        return int(cell)
    if not re.fullmatch(_NUMBER, cell):
        return None
    value = max(-LARGEST, min(float(cell), LARGEST))
    return int(value) if value == int(value) else None


def numbers_in(text: str) -> Numbers:
    """Every run of digits, all at once. A dash is a sign, unless it joins as in `1-2` or `1--2`."""
    if "-" in text:
        text = re.sub(r"-(?:(?<=[\w-]-)|(?![0-9]))", " ", text)
    spaced = text.encode(errors="replace").translate(_ONLY_NUMBERS)
    numbers = np.fromstring(spaced + b" 0", np.int64, sep=" ")[:-1]  # NumPy finds one in a blank
    return numbers.clip(-LARGEST, LARGEST, out=numbers)


def cells_in(text: str) -> Numbers:
    """As `numbers_in`, with -1 for each mark that stands in place of a number."""
    return numbers_in(re.sub(r"[.#_](?<![^\s,;].)(?![^\s,;])", "-1", text))


def count_numbers(text: str) -> int:
    return len(re.findall("[0-9]+", text))


def steps_among(cells: Sequence[str]) -> list[int]:
    """The positive numbers in the cells. 0 is left out, as it may be a hole."""
    try:
        return [step for step in map(int, cells) if step > 0]
    except ValueError:
        return [number for number in map(number_in, cells) if number and number > 0]


def is_rule(line: str) -> bool:
    """A line of a frame or of Markdown, as against a row of holes such as `- - -`."""
    marks = line.strip()
    if not marks or marks.strip("-+=_|: ") or not marks.strip("|: "):
        return False
    return re.search(r"[-=_]{3}|[-=]\+|\+[-=]|:-|-:|\|--?\||=", marks) is not None


# Passages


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


def _runs_of(text: str, line: int) -> Iterator[tuple[Line, Wording]]:
    data = text.encode(errors="replace")
    shapes = data.translate(bytes.maketrans(b"123456789", b"000000000"))
    if 2.1 * shapes.count(b"\n\n") > shapes.count(b"\n") > 10:  # the text is double-spaced
        shapes = shapes.replace(b"\n\n", b" \n")
    start, end, current = 0, 0, Wording()
    wording_of = functools.lru_cache(1 << 13)(_wording_of)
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
    is_grid = numbers > 2 * FEW and re.search(_ROWS, line)  # Tour 1: [[1, 4, 7, 10], [12, 9, ...
    if (words or numbers <= 3) and len(shape) < _SAMPLE and not is_grid and re.search(BARE, line):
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
        if wording.spelling == ALGEBRAIC:
            found[::2] = map(_column_of, found[::2])
        numbers.frombytes(numbers_in(" ".join(found)).tobytes())
    return Passage(part.number, part.text, wording, numbers, "".join(gaps))


@functools.lru_cache(PIECE)
def _column_of(letters: str) -> str:
    return str(column_index(letters))
