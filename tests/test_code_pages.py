"""Files that an older Windows saved in its own code page."""

import pytest

from knights import Board, Tour, parse_board
from samples import CHESS

WIDE = str.maketrans("0123456789,", "".join(map(chr, [*range(0xFF10, 0xFF1A), 0xFF0C])))
WIDE_COMMA, WIDE_SPACE = "\N{FULLWIDTH COMMA}", "\N{IDEOGRAPHIC SPACE}"


@pytest.mark.parametrize("code_page", ["gbk", "shift_jis", "big5", "euc_kr"])
def test_full_width_text(code_page):
    csv = CHESS.format("csv")
    for text in (csv.replace(",", WIDE_COMMA), csv.replace(",", WIDE_SPACE), csv.translate(WIDE)):
        assert Tour.parse(f"周遊\r\n{text}".encode(code_page)) == CHESS
    assert parse_board("□□□\n□■□\n□□□".encode(code_page)) == (Board(3, holes=["b2"]), {})


def test_western_text_is_not_taken_for_chinese():
    grid = str(CHESS).replace(" ", "\N{NO-BREAK SPACE}")
    assert Tour.parse(f"¡Lösung für Müller!\n{grid}".encode("cp1252")) == CHESS
    assert parse_board("···\n·#·\n···".encode("cp1252")) == (Board(3, holes=["b2"]), {})
