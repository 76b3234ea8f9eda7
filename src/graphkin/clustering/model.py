"""The model that assigns new samples to the clusters, and its JSON form."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphkin.clustering.centroids import Centroids
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.data.gene_names import GeneNames
from graphkin.errors import GraphkinError
from graphkin.options.inputs import DataType
from graphkin.preprocessing.feature_selection import select_most_variable

FORMAT_VERSION = 1
MAX_MODEL_GENES = 4000  # the most variable


@dataclass(frozen=True)
class ClusterModel:
    """The fields are the keys of `model.json`."""

    items: str  # "sample" or "gene"; only samples can be assigned
    kind: DataType
    offset: float  # c in log2(x + c), if logs were taken
    genes: list[str]
    symbols: list[str]
    classes: list[Any]  # by cluster, its majority label or None
    ceilings: list[float]  # by cluster, the highest confidence of a training sample
    without_batches: bool  # whether batch effects were removed
    centroids: Centroids

    @classmethod
    def from_pipeline(cls, pipeline: ClusteringPipeline, names: GeneNames | None) -> ClusterModel:
        """Rounded as in JSON, so that it assigns samples exactly as the stored model does."""
        data, clusters = pipeline.data, pipeline.clusters
        columns = np.sort(select_most_variable(data.values, MAX_MODEL_GENES))
        genes = data.features[columns].to_flat_index().map(str)
        values = data.values if len(columns) == len(data.features) else data.values[:, columns]
        model = cls(
            items=data.noun,
            kind=data.data_type,
            offset=data.offset,
            genes=list(genes),
            symbols=list(names.describe(genes)["name"] if names else genes),
            classes=list(data.get_class_names(data.prior_knowledge.get_majority_labels(clusters))),
            ceilings=pd.Series(pipeline.confidence).groupby(clusters).max().fillna(1).tolist(),
            without_batches=data.batches is not None,
            centroids=Centroids.fit(values, clusters),
        )
        return replace(cls.from_json(model.to_json()), classes=model.classes)

    @classmethod
    def from_json(cls, text: str) -> ClusterModel:
        fields = json.loads(text)
        if fields.pop("format") > FORMAT_VERSION:
            raise GraphkinError("A newer graphkin wrote these clusters. Upgrade to use them.")
        centroids = fields["centroids"]
        arrays = {name: np.array(centroids[name]) for name in ("means", "spreads", "sizes")}
        if arrays["means"].shape != (len(fields["classes"]), len(fields["genes"])):
            raise ValueError("The centroids do not match the classes and genes.")
        return cls(**fields | {"centroids": Centroids(**centroids | arrays)})

    def to_json(self) -> str:
        """Floats keep 6 significant digits."""
        text = json.dumps({"format": FORMAT_VERSION} | asdict(self), default=_to_json_value)
        rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.6g}"))
        return json.dumps(rounded, ensure_ascii=False) + "\n"


def _to_json_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
