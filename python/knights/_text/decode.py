"""From a file's bytes, however they were saved, to plain text."""

import json
import re
import unicodedata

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
    '"': "“”\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}",
    "\n": "\x85\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}",
}
_CODE_PAGES = "cp1252", "gbk", "cp932", "cp949", "cp950"  # Western, then the East Asian ones
_WIDE_MARKS = r"[\u3000-\u3002\uff01-\uff20\uff3b-\uff3f\uff5c\u2500-\u25ff]"  # but not letters
_BOX_DRAWING = range(0x2500, 0x2580)


class InputTooLarge(InputError, LimitError):
    """Text past a stated limit."""


def decode(source: object, limit: int = MAX_BYTES) -> str:
    """Text with ASCII digits and punctuation, and with only "\\n" to end a line."""
    if not isinstance(source, str | bytes | bytearray):
        raise InputError(
            f"text must be a str or bytes, not {shown(source)}; for a file, give its contents"
        )
    check_size(len(source), limit)
    text = source if isinstance(source, str) else _from_bytes(bytes(source))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").replace("\v", "\n")
    if not text.isascii():
        text = text.translate({ord(character): _plain(character) for character in set(text)})
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]{0,40}m", "", text)  # a terminal's colours
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        raise InputError("this is not a text file; save a spreadsheet as CSV")
    if re.search(rf"[\[{{(](?:\s*+[\[{{(]){{{MAX_NESTING}}}", text):
        raise nested_too_deeply()
    return text


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputTooLarge(f"the text is too long: the limit is {limit >> 20} MiB")


def nested_too_deeply() -> InputTooLarge:
    return InputTooLarge(f"the brackets are nested too deeply: the limit is {MAX_NESTING} levels")


def _from_bytes(data: bytes) -> str:
    encoding: str = json.detect_encoding(data)  # the standard library's test for UTF-8, 16 and 32
    for name, high_bytes in (("utf-16-le", data[1:400:2]), ("utf-16-be", data[:400:2])):
        if encoding == "utf-8" and 2 * high_bytes.count(0) > len(high_bytes):
            encoding = name  # that test looks only at the first character
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding.startswith("utf-8"):
            return _from_code_page(data)
        raise InputError(f"the text is cut short or damaged: {error}") from None


def _from_code_page(data: bytes) -> str:
    """Only digits and punctuation matter, so the code page that yields the most wide ones wins.

    If none does, the text is taken to be Western. A wrong guess then garbles only its words.
    """
    texts = (data.decode(code_page, "replace") for code_page in _CODE_PAGES)
    return max(texts, key=lambda text: len(re.findall(_WIDE_MARKS, text)))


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
