"""Reading an expression matrix from any format, with samples in rows."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphkin.data.cohort import Assay
from graphkin.data.date_symbols import warn_of_dates
from graphkin.data.sample_names import match_sample_names
from graphkin.data.sparse import SparseTable, to_dense
from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count, format_list
from graphkin.io.cohorts import bioconductor, gct, geo, hdf5, matrices, maxquant, r_data, tenx
from graphkin.io.cohorts.container import (
    GENES_IN_ROWS,
    SAMPLES_IN_ROWS,
    MatrixContainer,
    is_class_header,
    make_sample_names,
)
from graphkin.io.cohorts.sample_columns import select_sample_columns
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import LayoutSettings, TableLayout, parse_layout
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.sidecars import find_main_file
from graphkin.io.tables.table import InputTable

_SAMPLE_IDS = (
    r"(tcga|gtex|target)[-.].+|(gsm|[sed]r[rxs]|samn)\d+.*|ach[-.]\d+|.*[acgt]{12}.*|.*\.(bam|cel)(\.gz)?"
    r"|(s|sample|patient|subject|donor|cell|mouse)[-_. ]?\d+"
)
_GENE_IDS = (
    r"ens[a-z]*[gtp]\d{6,}.*|y[a-p][lr]\d{3}[cw].*|.*\d_(\w_)?at|ilmn_\d+|cg\d{8}|fbgn\d+"
    r"|(g|gene|otu|asv)[-_. ]?\d+"
)
_GENE_HEADERS = "(gene|probe|probeset|feature|transcript|protein)s?(id|name|symbol)?|symbol|idref"
# The rows that a spreadsheet, HTSeq and STAR add to a table of counts.
_SUMMARY_ROWS = (
    "(grand )?totals?|__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous)"
)
_METADATA_ROWS = f"{matrices.METADATA_HEADERS}|eweight|eorder"


def read_expression(
    path: PathLike | pd.DataFrame | Any,
    *,
    orientation: str | None = None,
    samples: Iterable[str] = (),
    layout: LayoutSettings = None,
) -> pd.DataFrame:
    """Read an expression matrix.

    Parameters
    ----------
    path : path, DataFrame or AnnData
        A table, GCT, GEO, MaxQuant, R, AnnData or 10x file, or a 10x directory. A DataFrame or an
        AnnData is read as its file would be.
    orientation : {"genes-in-rows", "samples-in-rows"}, optional
        By default inferred from the format, or from the row and column names.
    samples : iterable of str
        Some sample names, which help to infer the orientation.
    layout : mapping, optional
        Parser settings, such as ``{"layer": "raw"}``; see docs/formats.md.

    Returns
    -------
    DataFrame
        Samples × genes, in the file's units, with NaN for missing values.
    """
    return to_dense(read_assay(path, orientation, samples, layout))


@require_option_usage()
@show_elapsed_time("Reading the table")
def read_assay(
    path: Any, orientation: str | None, samples: Iterable[str], settings: LayoutSettings
) -> Assay:
    """`read_expression`, except that a large sparse matrix stays sparse."""
    if orientation not in (None, GENES_IN_ROWS, SAMPLES_IN_ROWS):
        raise GraphkinError(
            f"{format_option('orientation', orientation)} must be {GENES_IN_ROWS} or "
            f"{SAMPLES_IN_ROWS}."
        )
    layout = parse_layout(settings, "expression")
    source, container = _open_source(path, layout)
    frame = container.read_layer(layout, source)
    if not all(frame.shape):
        raise GraphkinError(f"{source} holds no values.")
    orientation_basis = "option" if orientation else "format"
    orientation = orientation or container.orientation
    if orientation is None:
        orientation, orientation_basis = _infer_orientation(frame, samples, source)
    first_header = frame.index.name
    if layout.samples or (container.is_table and orientation == GENES_IN_ROWS):
        frame = to_dense(frame) if orientation == GENES_IN_ROWS else to_dense(frame).T
        frame = select_sample_columns(frame, layout, source).T
    elif orientation == GENES_IN_ROWS:
        frame = frame.T
    sample_names = _get_sample_names(frame, source)
    values = _mask_infinite_values(frame, source)
    genes = pd.Index(_deduplicate_genes(frame, source), dtype=object, name="gene")
    emit(
        "expression_read",
        source=source,
        sample_count=len(sample_names),
        gene_count=len(genes),
        orientation=orientation,
        orientation_basis=orientation_basis,
        first_header=first_header,
    )
    warn_of_dates(genes, source)
    if isinstance(values, np.ndarray):
        return pd.DataFrame(values, sample_names, genes, copy=False)
    return SparseTable(values, sample_names, genes)


def _open_source(path: Any, layout: TableLayout) -> tuple[str, MatrixContainer]:
    """The source's name for messages, and its contents."""
    if isinstance(path, str | os.PathLike):
        file = InputFile(find_main_file(Path(path)))
        return file.name, _open_file(file, layout)
    if isinstance(path, pd.DataFrame):
        return "the table", _read_table(FrameTable(path, "the table", layout))
    return "the AnnData", hdf5.wrap_anndata(path, "the AnnData")


def _open_file(file: InputFile, layout: TableLayout) -> MatrixContainer:
    if hdf5.is_hdf5(file):
        return hdf5.read_hdf5(file)
    if r_data.is_r_data(file):
        container = bioconductor.read_r_container(file, layout)
        if container.is_table:
            return _read_table(FrameTable(container.layers[""](), file.name, layout))
        return container
    if gct.is_gct(file):
        frame = gct.read_gct(file, layout)
    elif geo.is_geo(file):
        table = geo.open_geo_table(file, layout)
        frame = matrices.read_matrix(table, "a GEO file") if table else geo.read_family_values(file)
    elif tenx.is_matrix_market(file):
        frame = tenx.read_matrix_market(file)
    else:
        return _read_table(InputTable(file, layout))
    return MatrixContainer.from_frame(frame, GENES_IN_ROWS)


def _read_table(table: InputTable) -> MatrixContainer:
    if maxquant.is_maxquant(table):
        return maxquant.read_maxquant(table)
    frame = matrices.read_matrix(table)
    if (is_summary := frame.index.str.fullmatch(_SUMMARY_ROWS, case=False)).any():
        emit("summary_rows_dropped", source=table.name, rows=frame.index[is_summary])
        frame = frame[~is_summary]
    if (is_metadata := frame.index.str.fullmatch(_METADATA_ROWS, case=False)).any():
        emit("metadata_rows_dropped", source=table.name, rows=frame.index[is_metadata])
        frame = frame[~is_metadata]
    return MatrixContainer.from_frame(frame, None, is_table=True)


def _compute_match_fraction(names: pd.Index, pattern: str) -> float:
    return float(names[:200].astype(str).str.fullmatch(pattern, case=False).mean())


def _infer_orientation(frame: pd.DataFrame, samples: Iterable[str], source: str) -> tuple[str, str]:
    """The orientation of a plain table, and what it was inferred from."""
    if sample_names := set(map(str, samples)):
        row_score, column_score = (
            len(match_sample_names(list(map(str, names)), sample_names))
            / min(len(sample_names), len(names))
            for names in frame.axes
        )
        if row_score != column_score:
            return SAMPLES_IN_ROWS if row_score > column_score else GENES_IN_ROWS, "sample_names"
    row_score, column_score = (
        _compute_match_fraction(names, _SAMPLE_IDS) - _compute_match_fraction(names, _GENE_IDS)
        for names in frame.axes
    )
    if abs(row_score - column_score) > 0.7:
        return SAMPLES_IN_ROWS if row_score > column_score else GENES_IN_ROWS, "id_patterns"
    first_header, (row_count, column_count) = (
        normalize_header(str(frame.index.name or "")),
        frame.shape,
    )
    is_sample_header = re.fullmatch(matrices.SAMPLE_HEADERS, first_header)
    # Above thousands of genes, "sample" in the first cell may describe the header row instead.
    if is_sample_header and row_count <= max(1000, 10 * column_count):
        return SAMPLES_IN_ROWS, "first_header"
    is_wide = column_count > max(1000, 10 * row_count)
    if is_sample_header or (is_wide and not re.fullmatch(_GENE_HEADERS, first_header)):
        raise GraphkinError(
            f"{source} has {format_count(row_count, 'row')}, such as "
            f"{format_list(frame.index[:2])}, and {format_count(column_count, 'column')}, such as "
            f"{format_list(frame.columns[:2])}. Specify which are the samples with "
            f"{format_option('orientation', GENES_IN_ROWS)} or "
            f"{format_option('orientation', SAMPLES_IN_ROWS)}."
        )
    return GENES_IN_ROWS, "default"


def _get_sample_names(assay: Assay, source: str) -> pd.Index:
    names = [str(name) for name in assay.index]
    if is_class_header(names):
        emit("samples_named_by_class", source=source)
        names = make_sample_names(names)
    index = pd.Index(names, dtype=object, name="sample")
    if duplicates := sorted({name or "an empty name" for name in index[index.duplicated()]}):
        raise GraphkinError(
            f"{source} has duplicate sample names: {format_list(duplicates)}. "
            f"Make them unique, or check {format_option('orientation')}."
        )
    return index


def _mask_infinite_values(assay: Assay, source: str) -> Any:
    """The assay's array or sparse matrix, with NaN for ±inf."""
    stored_values = assay.values.data if isinstance(assay, SparseTable) else assay.values
    if value_count := np.count_nonzero(np.isinf(stored_values)):
        emit("infinite_values_masked", source=source, value_count=value_count)
        return to_dense(assay).replace([np.inf, -np.inf], np.nan).to_numpy()
    return assay.values


def _deduplicate_genes(assay: Assay, source: str) -> list[str]:
    """Number the duplicates of a name by their median, whose rank survives logs and reordering."""
    genes = [str(gene) or "unnamed" for gene in assay.columns]
    duplicate_indices = np.flatnonzero(pd.Index(genes).duplicated(keep=False))
    values = assay.values[:, duplicate_indices]
    values = values.toarray() if isinstance(assay, SparseTable) else values
    upper_medians = np.sort(np.nan_to_num(values), axis=0)[len(assay) // 2]
    medians = dict(zip(duplicate_indices, upper_medians, strict=True))
    used_names = set(genes)
    counts: Counter[str] = Counter()
    for index in sorted(duplicate_indices, key=lambda index: (genes[index], -medians[index])):
        name = genes[index]
        counts[name] += 1
        if counts[name] > 1:
            while f"{name} ({counts[name]})" in used_names:
                counts[name] += 1
            genes[index] = f"{name} ({counts[name]})"
            used_names.add(genes[index])
    if counts:
        duplicate_count = len(duplicate_indices) - len(counts)
        emit(
            "duplicate_genes_numbered",
            source=source,
            duplicate_count=duplicate_count,
            gene=min(counts),
        )
    return genes
