"""The study's cohorts whose classes take more than naming a column."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels
from graphkin.study.srbct import read_tumours

LabelledTable = tuple[pd.DataFrame, pd.Series]


def _read_colorectal(path: Path) -> LabelledTable:
    """Only the tumours with a consensus subtype."""
    classes = read_labels(path, label_column="CMS.Syn")
    return read_expression(path).loc[classes.index], classes


def _create_name_reader(pattern: str) -> Callable[[Path], LabelledTable]:
    def read(path: Path) -> LabelledTable:
        frame = read_expression(path)
        return frame, frame.index.to_series().str.extract(pattern, expand=False)

    return read


def _read_cell_lines(*paths: Path) -> LabelledTable:
    """The single cells of two platforms, on their common genes, without doublets."""
    frames, classes = [], []
    for counts, metadata in zip(paths[::2], paths[1::2], strict=True):
        cells = read_labels(metadata, label_column="demuxlet_cls")
        singlets, add_prefix = (
            cells.index[cells == "SNG"],
            f"{counts.name.split('.')[0]}:{{}}".format,
        )
        frames.append(read_expression(counts).loc[singlets].rename(index=add_prefix))
        classes.append(
            read_labels(metadata, label_column="cell_line_demuxlet")[singlets].rename(add_prefix)
        )
    return pd.concat(frames, join="inner"), pd.concat(classes)


# Each takes the files that `graphkin.options.study.DATASET_FILES` lists.
READERS: dict[str, Callable[..., LabelledTable]] = {
    "srbct": read_tumours,
    "colorectal": _read_colorectal,
    "tissues": _create_name_reader(r"(.*) \("),
    "ovarian": _create_name_reader(r"(.{6})$"),
    "cell-lines": _read_cell_lines,
}
