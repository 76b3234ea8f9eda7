"""Gene symbols that a spreadsheet has converted to dates."""

import re
from collections.abc import Iterable

from graphkin.diagnostics import emit

# The symbol prefixes that a spreadsheet parses as each month, current nomenclature first.
_PREFIXES_BY_MONTH = {
    "feb": ["FEB"],
    "mar": ["MARCHF", "MTARC", "MARCH", "MARC"],
    "apr": ["APR"],
    "sep": ["SEPTIN", "SEPT", "SEP"],
    "oct": ["OCT"],
    "nov": ["NOV"],
    "dec": ["DELEC", "DEC"],
}


def list_symbols_for_date(name: str) -> list[str]:
    """Return the symbols that `name` may have been, or none if it is not a date.

    >>> list_symbols_for_date("2-Sep")
    ['SEPTIN2', 'SEPT2', 'SEP2']
    """
    months = "|".join(_PREFIXES_BY_MONTH)
    if date := re.fullmatch(rf"(\d\d?)[-. /]+({months})[a-z]*([-. /]+\d+)?", name, re.I):
        day, month = date[1], date[2]
    elif date := re.fullmatch(rf"({months})[-. /]+(\d\d?)", name, re.I):
        month, day = date[1], date[2]
    elif date := re.fullmatch(r"\d{4}-(03|09|10|12)-(\d\d)( 00:00:00)?", name):
        month, day = {"03": "mar", "09": "sep", "10": "oct", "12": "dec"}[date[1]], date[2]
    else:
        return []
    return [f"{prefix}{int(day)}" for prefix in _PREFIXES_BY_MONTH[month.lower()]]


def warn_of_dates(names: Iterable[str], source: str) -> None:
    candidates = sorted(name for name in names if "-" in name or " " in name)
    dates = {name: symbols[0] for name in candidates if (symbols := list_symbols_for_date(name))}
    if dates:
        emit("gene_symbols_are_dates", source=source, symbols=dates)
