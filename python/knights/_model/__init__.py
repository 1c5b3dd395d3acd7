"""Boards, tours and problems: what the questions are about."""
