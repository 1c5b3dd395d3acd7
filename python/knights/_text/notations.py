"""Rewrites what LaTeX, MATLAB, R, NumPy, Markdown and spreadsheets spell in their own ways."""

import re

_MATLAB = r"\[(\s*+-?[0-9]++(?:[ ,]++-?[0-9]++)++ *+;[-0-9\s,;]*+)\];?"


def in_plain_notation(text: str, split: str) -> str:
    """The same table on the same lines. `split` ends a row where the text has no line end."""
    if "&" in text and "\\\\" in text:
        text = _from_latex(text, split)
    if ";" in text and "[" in text:
        text = re.sub(_MATLAB, lambda it: _with_row_ends(f";;{it[1]};;", ";", split), text)
    if "[,1]" in text:
        text = re.sub(r"\[,[0-9]++\]|\[[0-9]++,\]", _as_spaces, text)  # R's axis labels
    if "np." in text:
        text = re.sub(r"np\.u?int[0-9]{1,2}\((-?[0-9]++)\)", r"\1", text)
    if ":" in text and "row" in text.lower():
        text = re.sub(r"(?im)^ *+row *+[0-9]++ *+:(?![^\n]*col)", _as_spaces, text)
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


def _as_spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])
