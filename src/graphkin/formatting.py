"""Counts and lists as they read in a sentence."""

import difflib
from collections.abc import Iterable
from typing import SupportsInt


def format_count(number: SupportsInt, noun: str, plural: str | None = None) -> str:
    """
    >>> format_count(1, "gene"), format_count(1200, "query", "queries")
    ('1 gene', '1,200 queries')
    """
    return f"{int(number):,} {noun if number == 1 else plural or noun + 's'}"


def format_list(items: Iterable[object], limit: int = 5, last: str = "and") -> str:
    """
    >>> format_list("AB", last="or"), format_list("ABCDE", limit=2)
    ('A or B', 'A, B and 3 more')
    >>> format_list(["actin, beta", "myosin", "troponin"])
    'actin, beta; myosin; and troponin'
    """
    words = [str(item) for item in items]
    if len(words) > limit:
        words[limit:] = [f"{len(words) - limit:,} more"]
    if len(words) > 2 and any(", " in word for word in words):
        return "; ".join([*words[:-1], f"{last} {words[-1]}"])
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def format_suggestions(name: str, words: Iterable[str]) -> str:
    """A sentence to append, if some words resemble `name`. A near number is no near match.

    >>> format_suggestions("tsl11", ["TSL1", "TPS2"]), format_suggestions("1116", ["116"])
    (' Did you mean TSL1?', '')
    """
    words_by_key = {word.casefold(): word for word in words}
    matches = (
        [] if name.isdecimal() else difflib.get_close_matches(name.casefold(), words_by_key, 3, 0.7)
    )
    return (
        f" Did you mean {format_list(map(words_by_key.get, matches), last='or')}?"
        if matches
        else ""
    )
