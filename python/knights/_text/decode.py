"""From a file's bytes to plain text, without the notations of other programs."""

import re
import unicodedata
from json import detect_encoding

from knights._errors import InputError, LimitError
from knights._run.checks import shown

MAX_BYTES = 256 << 20
MAX_NESTING = 32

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
    if re.search(rf"[\[{{(](?:\s*+[\[{{(]){{{MAX_NESTING}}}", text):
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


def in_plain_notation(text: str, split: str) -> str:
    """The same table on the same lines. `split` ends a row where the text has no line end."""
    if "&" in text and "\\\\" in text:
        text = _from_latex(text, split)
    if ";" in text and "[" in text:
        text = re.sub(_MATLAB, lambda it: _with_row_ends(f";;{it[1]};;", ";", split), text)
    if "np." in text:
        text = re.sub(r"np\.u?int[0-9]{1,2}\((-?[0-9]++)\)", r"\1", text)
    if "[,1]" in text or (":" in text and "row" in text.lower()):
        text = re.sub(_AXIS_LABELS, lambda label: " " * len(label[0]), text)  # R's, or `Row 1:`
    text = text.replace(">>> ", "").replace('="', "  ").translate(str.maketrans("\"'`", "   "))
    if "**" in text:
        text = re.sub(r"(?<![\w*])\*\*(\w++)\*\*(?![\w*])", r"  \1  ", text)
    if ",0" in text and ";" in text and not re.search(",(?!0+\\b)[0-9]", text):
        text = re.sub(r"(?<=[0-9]),(?=0)", ".", text)  # a spreadsheet's 12,0
    return text


def _from_latex(text: str, split: str) -> str:
    text = re.sub(r"\\(?:begin|end)(?:\{[^{}\n]*+\})++|\$", "", text)
    text = re.sub(r"(?m)^ *+\\(?:hline|[a-z]{3,6}rule) *+$", "---", text)
    text = re.sub(r"\\(?:text|math)[a-z]{2}\{(\w++)\}", r"\1", text.replace("\\hline", ""))
    return _with_row_ends(text, r"\\\\", split).replace("&", ";")


def _with_row_ends(text: str, mark: str, split: str) -> str:
    return re.sub(rf"{mark} *+(\n?)", lambda end: end[1] or split, text)
