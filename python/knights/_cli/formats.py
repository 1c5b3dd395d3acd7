"""Chooses the format of the results, from the name of the `-o` file and from the options."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from knights._errors import InputError
from knights._run.interrupts import uninterrupted

PICTURES = ("svg", "png")

_BY_ENDING = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
}
# Endings that promise a format which no command writes. All others, such as .out, promise none.
_FOREIGN = re.compile(
    r"\.(docx?|odt|rtf|pages|pptx?|odp|tex|epub|html?|ipynb"
    r"|xls[xmb]?|ods|numbers|tsv|xml|ya?ml|toml|np[yz]|pkl|pickle|mat|h5|hdf5|parquet|db|sqlite3?"
    r"|e?ps|jpe?g|gif|webp|avif|heic|bmp|tiff?|svgz|apng|mp4|mov|webm|avi"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar)"
)
# Module, package and oldest release, as in the extras. Older ones of fpdf2 leave out the numbers.
_LIBRARIES = {"png": ("resvg_py", "resvg-py", (0, 5)), "pdf": ("fpdf", "fpdf2", (2, 9))}


def choose_format(args: argparse.Namespace) -> str:
    """One of the command's `formats`. What cannot be written is refused here, before any work."""
    ending, asked, formats = ending_of(args.output), args.format, args.formats
    animate = getattr(args, "animate", False)
    if animate or getattr(args, "style", None):
        if asked:
            raise InputError("--format is for text, but --animate and --style are for pictures")
        formats = PICTURES
    named = _BY_ENDING.get(ending)
    writes_text = formats != PICTURES
    if ending and named not in formats and (named or _FOREIGN.fullmatch(ending) or not writes_text):
        endings = [".txt"] * writes_text + [it for it in _BY_ENDING if _BY_ENDING[it] in formats]
        listed = " or ".join(filter(None, [", ".join(endings[:-1]), endings[-1]]))
        raise InputError(f"cannot write {ending} here: the -o name must end in {listed}")
    if asked and named and asked != named:
        raise InputError(
            f"the name {args.output} asks for {named}, but an option asks for {asked}; "
            "leave the option out, or change the name"
        )
    if animate and named == "png":
        raise InputError("a PNG cannot move; with --animate, write an .svg file")
    if named in _LIBRARIES:
        _require_library(named)
    return str(named or asked or formats[0])


def ending_of(name: str | Path | None) -> str:
    return Path(name or "").suffix.lower()


def _require_library(format: str) -> None:
    """The module is asked for its release, as the package `fpdf` can overwrite that of fpdf2."""
    module, package, oldest = _LIBRARIES[format]
    try:
        with uninterrupted():
            release = getattr(import_module(module), "__version__", "unknown")
    except ImportError as error:
        found = str(error)
    else:
        if tuple(map(int, re.findall("[0-9]+", release))) >= oldest:
            return
        found = f"the {module} here has version {release}; uninstall that first"
    raise InputError(
        f"a {format.upper()} needs {package} {oldest[0]}.{oldest[1]} or later, which the extra "
        f"knights[{format}] installs ({found}); an SVG needs nothing more"
    )
