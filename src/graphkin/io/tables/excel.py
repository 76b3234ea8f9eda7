"""Converts a worksheet to tab-separated text for the table reader."""

import csv
import datetime
import io
import re
import zipfile
from functools import cache, partial

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.layout import TableLayout

MAX_CELLS = 20_000_000
_README_SHEET = re.compile(r"read ?me|notes?|legend|about|info|descriptions?|contents", re.I)
_MAGIC_NUMBERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(file: InputFile) -> bool:
    return file.first_bytes.startswith(_MAGIC_NUMBERS)


def _check_dimensions(file: InputFile, content: bytes) -> None:
    """Reject a small file whose cells are so far apart that the dense sheet exhausts memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    file.check_size(sum(member.file_size for member in archive.infolist()))
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            xml = archive.read(member)
            columns = set(re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml))
            rows = set(re.findall(rb'c r="[A-Z]+(\d+)"[^>/]*>', xml))
            last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
            column_count = sum((letter - 64) * 26**power for power, letter in enumerate(last[::-1]))
            if column_count * max(map(int, rows), default=0) > MAX_CELLS:
                raise GraphkinError(
                    f"{file.name} spans more than the limit of {MAX_CELLS:,} cells. "
                    "Save the table as text."
                )


def _format_cell(cell: object) -> str:
    if isinstance(cell, datetime.date):  # probably a converted gene symbol, so format as Excel does
        return f"{cell.day}-{cell:%b}"
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def convert_worksheet(file: InputFile, layout: TableLayout) -> InputFile:
    """Convert `layout.sheet`, or else the only visible sheet of data, to an in-memory text file."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with file.open() as stream:
        content = stream.read()
        if content.startswith(b"PK"):
            _check_dimensions(file, content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        read_sheet = cache(partial(workbook.get_sheet_by_name, load_merged_cells=False))
        if layout.sheet is None:
            candidates = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible and read_sheet(sheet.name).height
            ] or names[:1]
            selected = [name for name in candidates if not _README_SHEET.fullmatch(name)]
            selected = selected or candidates
        else:
            names_by_number = {str(number): name for number, name in enumerate(names, 1)}
            requested = layout.sheet if layout.sheet in names else names_by_number.get(layout.sheet)
            selected = [requested] if requested else []
        if len(selected) != 1:
            raise GraphkinError(
                f"{file.name} has the sheets {format_list(names, 20)}, and one must be chosen. "
                + layout.format_hint("sheet=NAME")
            )
        rows = read_sheet(selected[0]).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise GraphkinError(
            f"{file.name} cannot be read as a workbook ({error}). Save it as .xlsx or as text."
        ) from None
    if len(names) > 1:
        emit("worksheet_selected", file=file.name, sheet=selected[0])
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_format_cell, row) for row in rows)
    return InputFile(file.path, text.getvalue().encode())
