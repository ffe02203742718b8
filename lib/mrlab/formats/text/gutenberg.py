"""Finds a book between Project Gutenberg's header and its licence."""

import re

START = re.compile(rb"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^\n*]*(?:(?:\n[^\n*]*){1,3}\*\*\*)?[^\n]*")
SMALL_PRINT_END = re.compile(rb"\*END\*? ?THE SMALL PRINT[^\n]*")  # the layout before 2002, which has no start mark
END = re.compile(rb"\n[ \t]*(?:\*\*\* ?END OF|End of)\s+(?:(?i:th(?:e|is))\s+)?(?i:Project\s+Gutenberg)")
LONGEST_HEADER = 40_000


def book_span(text: bytes) -> tuple[int, int]:
    """Where the book starts and ends. A text without the marks is all book."""
    closing = END.search(text)
    end = closing.start() if closing else len(text)
    header = min(end, LONGEST_HEADER)
    opening = START.search(text, 0, header) or SMALL_PRINT_END.search(text, 0, header)
    return opening.end() if opening else 0, end
