"""Pictures as files: SVG, PNG through resvg, and sheets as PDF through fpdf2."""

import argparse
import importlib.util
import io
import signal
import warnings
from collections.abc import Iterable
from pathlib import Path

from knights._cli.output import Output
from knights._errors import InputError
from knights._model.tour import Tour

PICTURES = (".svg", ".png")
SHEETS = (".pdf", *PICTURES)

_ZOOM = 2  # sharp on a dense screen and in print
_OTHER_PICTURES = (".pdf", ".eps", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_LIBRARIES = {".png": ("resvg_py", "resvg-py"), ".pdf": ("fpdf", "fpdf2")}  # module and package


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--animate", action="store_true", help="move a knight along the tour")
    parser.add_argument(
        "--style",
        choices=("numbered", "lines"),
        help="lines is a plain black figure, for a paper",
    )


def check_options(args: argparse.Namespace) -> None:
    """Refuse an `-o` name that does not suit the picture asked for."""
    if ending_of(args.output) and not is_picture(args.output):
        raise _cannot_draw(args.output, PICTURES)
    if args.animate and ending_of(args.output) == ".png":
        raise InputError("a PNG cannot move; with --animate, write an .svg file")


def style_of(args: argparse.Namespace) -> str:
    return args.style or "numbered"


def tour_picture(tour: Tour, args: argparse.Namespace) -> str:
    return tour.svg(args.animate, style=style_of(args))


def is_picture(path: str | Path | None, kinds: tuple[str, ...] = PICTURES) -> bool:
    """Whether `-o` names a picture of one of these kinds.

    A picture that cannot be made is refused here, before the work that it would show.
    """
    ending = ending_of(path)
    if ending not in kinds and ending in _OTHER_PICTURES:
        raise _cannot_draw(path, kinds)
    if ending in _LIBRARIES and importlib.util.find_spec(_LIBRARIES[ending][0]) is None:
        raise InputError(
            f"a {ending[1:].upper()} needs the {_LIBRARIES[ending][1]} package, "
            f"which the extra knights[{ending[1:]}] installs; an SVG needs nothing more"
        )
    return ending in kinds


def ending_of(path: str | Path | None) -> str:
    return Path(path or "").suffix.lower()


def write_picture(output: Output, svg: str) -> None:
    """Write the picture as a PNG if the file's name ends so, and else as it is."""
    if ending_of(output.path) != ".png":
        output.write(svg.encode())
        return
    if "<text" in svg and not _has_font():
        warnings.warn(
            "the PNG has no text, as no font was found; install Liberation Sans or DejaVu Sans, "
            "or write an .svg file",
            stacklevel=1,
        )
    output.write(_rasterised(svg))


def write_pdf(output: Output, pages: Iterable[str], title: str) -> None:
    """Each page is an SVG in the shape of A4. The same pages always give the same bytes."""
    import logging
    from datetime import UTC, datetime

    import fpdf

    logging.getLogger("fpdf.svg").setLevel(logging.ERROR)  # It remarks on every <title>.
    document = fpdf.FPDF(format="A4")
    document.set_title(title)
    document.set_creation_date(datetime.fromtimestamp(0, UTC))
    for page in pages:
        document.add_page()
        document.image(io.BytesIO(page.encode()), 0, 0, document.w)
    output.write(document.output())


def _has_font() -> bool:
    """resvg leaves out, in silence, text for which it has no font. So this tries a digit."""
    from knights._svg.canvas import INK, card, text

    blank, written = card(16, 16, "", []), card(16, 16, "", [text(8, 8, "8", 12, INK)])
    return _rasterised(blank) != _rasterised(written)


def _rasterised(svg: str) -> bytes:
    import resvg_py

    # Python cannot act on Ctrl-C until resvg returns, so let it end the process directly.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return resvg_py.svg_to_bytes(svg_string=svg, zoom=_ZOOM)
    finally:
        signal.signal(signal.SIGINT, handler)


def _cannot_draw(path: object, kinds: tuple[str, ...]) -> InputError:
    endings = f"{', '.join(kinds[:-1])} or {kinds[-1]}"
    return InputError(f"cannot draw to {path}: the name must end in {endings}")
