"""Pictures as files: SVG, PNG through resvg, and sheets as PDF through fpdf2."""

import argparse
import io
import signal
import warnings
from collections.abc import Iterable

from knights._cli.output import Output
from knights._cli.signals import TERMINATING, handled
from knights._model.tour import Tour

_ZOOM = 2  # sharp on a dense screen and in print


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--animate", action="store_true", help="move a knight along the tour")
    parser.add_argument(
        "--style",
        choices=("numbered", "lines"),
        help="lines is a plain black figure, for a paper",
    )


def style_of(args: argparse.Namespace) -> str:
    return args.style or "numbered"


def tour_picture(tour: Tour, args: argparse.Namespace) -> str:
    return tour.svg(args.animate, style=style_of(args))


def write_picture(output: Output, svg: str) -> None:
    if output.format == "svg":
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

    # Python cannot act on a signal until resvg returns, so let it end the process directly.
    with handled([signal.SIGINT, *TERMINATING], signal.SIG_DFL):
        return resvg_py.svg_to_bytes(svg_string=svg, zoom=_ZOOM)
