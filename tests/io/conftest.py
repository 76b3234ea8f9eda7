import bz2
import gzip
import lzma
import zipfile

import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file and return its path."""

    def write(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def edges():
    """Convert a network to {(a, b): weight}, with each pair once and a < b."""

    return lambda network: {(a, b): weight for a, b, weight in network.edges().to_numpy()}


def encode_rows(rows, separator="\t", decimal=".", line_end="\n", quote=""):
    def format_cell(value):
        return (
            f"{quote}{value}{quote}" if isinstance(value, str) else str(value).replace(".", decimal)
        )

    return "".join(separator.join(map(format_cell, row)) + line_end for row in rows).encode()


def write_zip(rows, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.tsv", encode_rows(rows))
        archive.writestr("__MACOSX/._table.tsv", b"\0")


def write_workbook(rows, path, title=False):
    workbook = openpyxl.Workbook()
    if title:
        workbook.create_sheet("Read me", 0).append(["Made by hand"])
        rows = [["Table S1. Our data"], [], *([None, *row] for row in rows)]
        rows[0].insert(0, None)
    for row in rows:
        workbook["Sheet"].append(row)
    workbook.save(path)


ENCODERS = {
    "tab": encode_rows,
    "comma": lambda rows: encode_rows(rows, ","),
    "space": lambda rows: encode_rows(rows, " "),
    "aligned": lambda rows: encode_rows(rows, "   ", line_end=" \n  "),
    "comma and space": lambda rows: encode_rows(rows, ", "),
    "semicolon": lambda rows: encode_rows(rows, ";"),
    "quoted": lambda rows: encode_rows(rows, ",", quote='"'),
    "quoted with spaces": lambda rows: encode_rows(rows, " ", quote='"'),
    "decimal comma": lambda rows: encode_rows(rows, ";", ","),
    "decimal comma with tabs": lambda rows: encode_rows(rows, "\t", ","),
    "decimal comma with spaces": lambda rows: encode_rows(rows, " ", ","),
    "windows": lambda rows: b"\xef\xbb\xbf" + encode_rows(rows, ",", line_end="\r\n"),
    "old mac": lambda rows: encode_rows(rows, line_end="\r"),
    "empty rows": lambda rows: b"\n" + encode_rows(rows, ",", line_end="\n,,\n\n"),
    "trailing tabs": lambda rows: encode_rows(rows, line_end="\t\t\n"),
    "no last newline": lambda rows: encode_rows(rows)[:-1],
    "title": lambda rows: b"Table S1. What we found in the year 2020\n\n" + encode_rows(rows),
    "comments": lambda rows: b"# made by a tool, version 2\n" + encode_rows(rows) + b"# end\n",
    "gzip": lambda rows: gzip.compress(encode_rows(rows)),
    "bzip2": lambda rows: bz2.compress(encode_rows(rows)),
    "xz": lambda rows: lzma.compress(encode_rows(rows)),
}
WRITERS = {
    "zip": write_zip,
    "sheet": write_workbook,
    "sheet with title": lambda rows, path: write_workbook(rows, path, title=True),
}


@pytest.fixture(params=[*ENCODERS, *WRITERS])
def save_variant(request, tmp_path):
    """Write rows of cells to a file; parametrised over dialects, compressions and workbooks."""

    def write(rows, name="table"):
        path = tmp_path / name
        if request.param in WRITERS:
            WRITERS[request.param](rows, path)
        else:
            path.write_bytes(ENCODERS[request.param](rows))
        return path

    return write
