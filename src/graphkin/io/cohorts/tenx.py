"""Matrix Market files, with the files of names that 10x Genomics and others save beside them."""

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.cohorts.container import build_named_matrix, check_value_count
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.sidecars import find_sidecar_files

_GENE_FEATURE_TYPE = "Gene Expression"


def is_matrix_market(file: InputFile) -> bool:
    return file.first_bytes.lower().startswith(b"%%matrixmarket")


def select_gene_features(
    frame: pd.DataFrame, feature_types: Sequence[str], source: str
) -> pd.DataFrame:
    """Drop antibody and guide counts, which share the matrix but have other scales."""
    other_types = sorted(set(feature_types) - {_GENE_FEATURE_TYPE})
    if _GENE_FEATURE_TYPE not in feature_types or not other_types:
        return frame
    is_gene = np.asarray(feature_types) == _GENE_FEATURE_TYPE
    emit(
        "non_gene_features_dropped",
        source=source,
        feature_count=(~is_gene).sum(),
        feature_types=other_types,
    )
    return frame[is_gene]


def read_matrix_market(file: InputFile) -> pd.DataFrame:
    """Genes × cells."""
    from scipy.io import mminfo, mmread

    with file.open() as stream:
        content = stream.read().replace(b"\r\n", b"\n")
    try:
        check_value_count(mminfo(io.BytesIO(content))[2], file.name)
        values = mmread(io.BytesIO(content), spmatrix=False)
    except GraphkinError:
        raise
    except (ValueError, OverflowError, MemoryError) as error:
        raise GraphkinError(
            f"{file.name} is not a complete Matrix Market file ({error}). Save it again."
        ) from None
    name_paths = find_sidecar_files(file.path)
    name_tables = {
        axis: [line.split("\t") for _, line in InputFile(path).iter_lines() if line]
        for axis, path in name_paths.items()
    }
    features, barcodes = name_tables.get("rows"), name_tables.get("columns")
    if features and values.shape[0] != len(features) == values.shape[1]:
        values = values.T
    genes = [row[:2][-1] for row in features] if features else None  # the symbol follows the id
    cells = [row[0] for row in barcodes] if barcodes else None
    frame = build_named_matrix(values, genes, cells, ("gene", "cell"), file.name)
    emit(
        "matrix_market_read",
        source=file.name,
        name_files=[path.name for path in name_paths.values()],
    )
    if features and min(map(len, features)) > 2:
        return select_gene_features(frame, [row[2] for row in features], file.name)
    return frame
