import numpy as np
import pytest

from graphkin import GraphkinError
from graphkin.diagnostics import collect_diagnostics
from graphkin.preprocessing.normalisation import MAX_SD_RATIO, normalise_expression

random = np.random.default_rng(0)
LOGS = random.normal(0, 1.5, 300) + random.normal(0, 0.7, (30, 300))
COUNTS = random.poisson(2**LOGS * 30).astype(float)
SPARSE = random.poisson(2 ** (1.5 * LOGS) / 5).astype(float)

LINEAR_SCALE_TYPES = {
    "ratios": 2**LOGS,
    "intensities": 2 ** (LOGS + 8),
    "a narrow range of intensities": 2 ** (LOGS / 4 + 8),
    "background subtracted": 2 ** (LOGS + 6) + random.normal(0, 30, LOGS.shape),
    "counts": COUNTS,
    "sparse counts": SPARSE,
    "fractions": COUNTS / COUNTS.sum(axis=1, keepdims=True),
    "small units": 2 ** (LOGS - 20),
    "normalised counts": SPARSE * 1.37,
}
LOGGED = {
    "log ratios": LOGS,
    "log intensities": LOGS + 9,
    "log counts": np.log2(COUNTS + 1),
    "sparse log counts": np.log2(SPARSE + 1),
    "log counts without zeros": np.log2(2**LOGS + 1),
    "proportions": random.beta(0.3, 0.8, LOGS.shape),
    "genotypes": random.binomial(2, 0.1, LOGS.shape).astype(float),
    "percentages methylated": 100 * random.beta(0.3, 0.8, LOGS.shape),
    "quantile-normalised logs": random.permuted(np.tile(LOGS[0] + 9, (30, 1)), axis=1),
    "coordinates": 2 ** (LOGS[:, :2] + 8),
}


@pytest.mark.parametrize("case", [*LINEAR_SCALE_TYPES, *LOGGED])
def test_scale_is_detected(case):
    data_type = normalise_expression((LINEAR_SCALE_TYPES | LOGGED)[case]).data_type
    assert (data_type in ("logs", "proportions")) == (case in LOGGED)


def test_ratios_give_their_logs_up_to_a_shift_and_the_input_is_untouched():
    raw = 2**LOGS
    with collect_diagnostics() as diagnostics:
        shifts = normalise_expression(raw).values - LOGS
    assert np.quantile(np.abs(shifts - np.median(shifts, axis=1, keepdims=True)), 0.99) < 0.05
    np.testing.assert_array_equal(raw, 2**LOGS)
    assert diagnostics[0].code == "data_type_resolved"
    assert diagnostics[0].values == {"data_type": "intensities", "is_explicit": False}
    np.testing.assert_array_equal(normalise_expression(raw, log="no").values, raw)
    np.testing.assert_array_equal(normalise_expression(raw, kind="logs").values, raw)


def test_the_log_offset_stabilises_the_variance():
    means = np.geomspace(0.5, 5000, 2000)
    counts = np.random.default_rng(0).negative_binomial(20, 20 / (20 + means), (40, 2000))
    sds = normalise_expression(counts.astype(float)).values.std(axis=0).reshape(10, -1).mean(axis=1)
    assert sds.max() < 1.04 * MAX_SD_RATIO * sds[-1]
    assert np.log2(counts + 1).std(axis=0)[200:400].mean() > 2 * sds[-1]


@pytest.mark.parametrize("unit", [1, 1e-7])
def test_zeros_among_low_variance_intensities_are_missing_in_any_unit(unit):
    random = np.random.default_rng(0)
    intensities = unit * 2 ** (random.normal(23, 1.5, 300) + random.normal(0, 0.4, (12, 300)))
    is_missing = random.random(intensities.shape) < 0.1
    with_zeros, with_nan = (
        normalise_expression(np.where(is_missing, marker, intensities)) for marker in (0, np.nan)
    )
    np.testing.assert_allclose(with_zeros.values, with_nan.values)
    assert not len(normalise_expression(unit * SPARSE).imputed_indices[0])


def test_sequencing_depth_is_normalised():
    deeper = normalise_expression(np.vstack([COUNTS, 5 * COUNTS[:1]])).values
    np.testing.assert_allclose(deeper[-1], deeper[0])


def test_missing_values_and_constant_genes_are_handled_and_reported():
    nan = np.nan
    values = np.array([[1, 5, nan, 0], [nan, 5, nan, 1], [2, nan, nan, 2], [9, 5, 1, 3]])
    with collect_diagnostics() as diagnostics:
        result = normalise_expression(values)
    assert result.retained_indices.tolist() == [0, 3]
    assert result.values[:, 0].tolist() == [1, 4, 2, 9]
    values_by_code = {diagnostic.code: diagnostic.values for diagnostic in diagnostics}
    assert values_by_code["incomplete_genes_dropped"] == {"gene_count": 1, "max_missing": 0.5}
    assert values_by_code["constant_genes_dropped"] == {"gene_count": 1}
    assert values_by_code["missing_values_imputed"] == {"value_count": 1}


def test_a_mostly_missing_table_is_rejected():
    with pytest.raises(GraphkinError, match=r"Every gene is missing.*max_missing=0\.5"):
        normalise_expression(np.where(np.eye(3), 1, np.nan))
