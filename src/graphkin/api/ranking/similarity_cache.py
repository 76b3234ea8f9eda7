"""A disk cache for the neighbourhood similarity of large networks."""

import hashlib

from scipy.sparse import csr_array

from graphkin.io.cache import Arrays, load_or_compute
from graphkin.ranking.kinship.edge_weights import with_values
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity, compute_similarity

MIN_CACHED_ENTRIES = 400_000  # stored weights; a smaller network is cheap to recompute
_CSR_ARRAYS = "data", "indices", "indptr"


def load_or_compute_similarity(weights: csr_array) -> NeighbourhoodSimilarity:
    if weights.nnz < MIN_CACHED_ENTRIES:
        return compute_similarity(weights)

    def compute_arrays() -> Arrays:
        arrays = dict(vars(compute_similarity(weights)))
        cosines, arrays["edges"] = arrays.pop("cosines"), arrays["edges"].data
        return arrays | {name: getattr(cosines, name) for name in _CSR_ARRAYS}

    digest = hashlib.sha256()
    for name in _CSR_ARRAYS:
        digest.update(getattr(weights, name))
    arrays = load_or_compute(("similarity", digest.hexdigest()), compute_arrays)
    cosines = csr_array(tuple(map(arrays.pop, _CSR_ARRAYS)), weights.shape)
    edges = with_values(weights, arrays.pop("edges"))
    return NeighbourhoodSimilarity(edges, cosines=cosines, **arrays)
