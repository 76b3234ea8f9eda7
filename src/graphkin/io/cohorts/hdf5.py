"""AnnData, as a file or an object, and Cell Ranger's HDF5 files."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from scipy import sparse

from graphkin.errors import GraphkinError
from graphkin.io.cohorts.container import (
    GENES_IN_ROWS,
    SAMPLES_IN_ROWS,
    MatrixContainer,
    build_named_matrix,
    check_value_count,
)
from graphkin.io.cohorts.tenx import select_gene_features
from graphkin.io.tables.files import InputFile


def is_hdf5(file: InputFile) -> bool:
    return file.first_bytes.startswith(b"\x89HDF")


def read_hdf5(file: InputFile) -> MatrixContainer:
    """List the layers of the file. Each is read on demand."""
    return _read_store(file, partial(_list_layers, file))


def wrap_anndata(data: Any, source: str) -> MatrixContainer:
    matrices = {"X": data.X, **{key: data.layers[key] for key in data.layers if key}}
    genes = dict.fromkeys(matrices, data.var_names)
    if data.raw is not None:
        matrices["raw"], genes["raw"] = data.raw.X, data.raw.var_names
    layers = {
        key: partial(
            build_named_matrix, values, data.obs_names, genes[key], ("sample", "gene"), source
        )
        for key, values in matrices.items()
        if values is not None
    }
    return MatrixContainer(layers, "X" if "X" in layers else None, SAMPLES_IN_ROWS, data.obs)


def _read_store(file: InputFile, read: Callable[[Any], Any]) -> Any:
    """Open the file, and call `read` on its root group."""
    import h5py

    try:
        with (
            file.open() as stream,
            h5py.File(stream if file.compression else file.path, "r") as store,
        ):
            return read(store)
    except (KeyError, OSError, TypeError) as error:
        raise GraphkinError(
            f"{file.name} cannot be read as AnnData or as Cell Ranger's matrix ({error}). "
            "Write it again with write_h5ad."
        ) from None


def _list_layers(file: InputFile, store: Any) -> MatrixContainer:
    groups = [key for key in store if hasattr(store[key], "keys") and "barcodes" in store[key]]
    if groups:  # one for each genome, before Cell Ranger 3
        layers = {
            group: partial(_read_store, file, partial(_read_cell_ranger_matrix, file.name, group))
            for group in groups
        }
        return MatrixContainer(layers, None, GENES_IN_ROWS)
    if not hasattr(store["obs"], "keys"):  # files from before anndata 0.7 cannot be read in part
        check_value_count(getattr(store["X"], "size", 0), file.name)
        with warnings.catch_warnings(action="ignore"):
            return wrap_anndata(_import_anndata_io().read_h5ad(file.path), file.name)
    keys = {"X": "X", **{key: f"layers/{key}" for key in store.get("layers", ())}, "raw": "raw/X"}
    layers = {
        layer: partial(_read_store, file, partial(_read_anndata_layer, file.name, key))
        for layer, key in keys.items()
        if key in store and store[key].attrs.get("encoding-type") != "null"
    }
    default_layer = "X" if "X" in layers else None
    return MatrixContainer(layers, default_layer, SAMPLES_IN_ROWS, _read_element(store, "obs"))


def _read_cell_ranger_matrix(source: str, group: str, store: Any) -> pd.DataFrame:
    matrix = store[group]
    check_value_count(matrix["data"].size, source)
    arrays = tuple(matrix[key][:] for key in ("data", "indices", "indptr"))
    values = sparse.csc_array(arrays, tuple(matrix["shape"][:]))
    genes = matrix["features/name" if "features" in matrix else "gene_names"].asstr()[:]
    frame = build_named_matrix(
        values, genes, matrix["barcodes"].asstr()[:], ("gene", "cell"), source
    )
    if (feature_types := matrix.get("features/feature_type")) is None:
        return frame
    return select_gene_features(frame, feature_types.asstr()[:], source)


def _import_anndata_io() -> Any:
    try:
        import anndata.io
    except ImportError:
        raise GraphkinError("An AnnData file needs: pip install 'graphkin[anndata]'") from None
    return anndata.io


def _read_element(store: Any, key: str) -> Any:
    return _import_anndata_io().read_elem(store[key])


def _read_anndata_layer(source: str, key: str, store: Any) -> pd.DataFrame:
    is_sparse = hasattr(store[key], "keys")
    check_value_count((store[key]["data"] if is_sparse else store[key]).size, source)
    genes = _read_element(store, "raw/var" if key == "raw/X" else "var").index
    cells = _read_element(store, "obs").index
    return build_named_matrix(_read_element(store, key), cells, genes, ("sample", "gene"), source)
