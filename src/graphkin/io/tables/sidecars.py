"""Finds a Matrix Market file and the sidecar files with its names, as in a 10x directory."""

import re
from pathlib import Path

from graphkin.errors import GraphkinError
from graphkin.formatting import format_list

_MATRIX_NAME = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?", re.I)
_SIDECAR_SUFFIXES = {
    "rows": ("features.tsv", "genes.tsv", ".mtx_rows"),
    "columns": ("barcodes.tsv", "cells.tsv", ".mtx_cols"),
}


def find_main_file(path: Path) -> Path:
    """Return `path`, or the matrix inside it if it is a directory."""
    if not path.is_dir():
        return path
    matrices = sorted(file for file in path.iterdir() if _MATRIX_NAME.fullmatch(file.name))
    if len(matrices) != 1:
        contents = format_list(file.name for file in matrices) or "no matrix.mtx"
        raise GraphkinError(f"{path} is a directory with {contents}. Give a file inside it.")
    return matrices[0]


def find_sidecar_files(path: Path) -> dict[str, Path]:
    """Return the existing files that name the matrix's "rows" and "columns", under those keys."""
    if not (match := _MATRIX_NAME.fullmatch(path.name)):
        return {}
    files = {}
    for axis, suffixes in _SIDECAR_SUFFIXES.items():
        names = (match[1] + suffix + extension for suffix in suffixes for extension in ("", ".gz"))
        if file := next(filter(Path.is_file, map(path.with_name, names)), None):
            files[axis] = file
    return files
