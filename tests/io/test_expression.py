import anndata
import numpy as np
import pandas as pd
import pytest
import rdata
from scipy import sparse

from graphkin import GraphkinError
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.cohorts.constraints import read_constraints
from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels
from graphkin.io.cohorts.read import read_cohort_files

EXPECTED = pd.DataFrame({"g1": [1.5, 2, 3], "g2": [4, np.nan, 6]}, index=["GSM1", "GSM2", "GSM3"])
LABELS = {"GSM1": "ill", "GSM2": "well", "GSM3": "ill"}
PLAIN = "gene\tGSM1\tGSM2\tGSM3\ng1\t1.5\t2\t3\ng2\t4\t\t6\n"
SERIES = """!Series_title\t"A study"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_characteristics_ch1\t"state: ill"\t"tissue: skin"\t"state: ill"
!Sample_characteristics_ch1\t"tissue: skin"\t"state: well"\t"tissue: skin"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
"g1"\t1.5\t2\t3
"g2"\t4\tnull\t6
!series_matrix_table_end
"""
DATASET = """^DATABASE = Geo
^SUBSET = 1
!subset_description = ill
!subset_sample_id = GSM1,GSM3
!subset_type = state
^SUBSET = 2
!subset_description = well
!subset_sample_id = GSM2
!subset_type = state
!dataset_table_begin
ID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tPlatform_SPOTID
g1\tA\t1.5\t2\t3\t11
g2\tB\t4\tnull\t6\t12
!dataset_table_end
"""
FAMILY = "^DATABASE = Geo\n" + "".join(
    f"^SAMPLE = {name}\n!Sample_characteristics_ch1 = state: {LABELS[name]}\n!sample_table_begin\n"
    f"ID_REF\tCALL\tVALUE\ng1\tP\t{row.g1}\ng2\tP\t{row.g2}\n!sample_table_end\n"
    for name, row in EXPECTED.iterrows()
)
GCT_13 = """#1.3
2\t3\t1\t1
id\tentrez\tGSM1\tGSM2\tGSM3
state\tna\till\twell\till
g1\t7\t1.5\t2\t3
g2\t8\t4\tNA\t6
"""


def assert_expected_values(frame):
    pd.testing.assert_frame_equal(
        frame, EXPECTED, check_names=False, check_index_type=False, check_column_type=False
    )


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN + "Total\t5.5\t2\t9\n__no_feature\t1\t1\t1\n",
        '"GSM1" "GSM2" "GSM3"\n"g1" 1.5 2 3\n"g2" 4 NA 6',
        ",gene,GSM1,GSM2,GSM3\n0,g1,1.5,2,3\n1,g2,4,,6",
        "Geneid,Chr,Length,GSM1,GSM2,GSM3,note\ng1,1,900,1.5,2,3,a\ng2,2,80,4,-inf,6,b",
        "sample,class,g1,g2\nGSM1,0,1.5,4\nGSM2,1,2,\nGSM3,0,3,6",
        "#1.2\t\t\n2\t3\t\nName\tDescription\tGSM1\tGSM2\tGSM3\ng1\t7\t1.5\t2\t3\ng2\t8\t4\t\t6",
    ],
)
def test_layouts_of_values(save, text):
    assert_expected_values(read_expression(save(text)))


@pytest.mark.parametrize("text", [SERIES, DATASET, FAMILY, GCT_13])
def test_files_that_hold_values_and_labels(save, text):
    frame, labels, _ = read_cohort_files(save(text), save(text))
    assert_expected_values(frame)
    assert labels.to_dict() == LABELS


@pytest.mark.parametrize("matrix_type", [np.array, sparse.csr_matrix])
def test_anndata(tmp_path, matrix_type):
    metadata = pd.DataFrame({"state": LABELS, "batch": dict(zip(LABELS, "xxy", strict=True))})
    path = tmp_path / "cells.h5ad"
    anndata.AnnData(matrix_type(EXPECTED.to_numpy()), metadata, EXPECTED.T[[]]).write_h5ad(path)
    assert_expected_values(read_expression(path))
    with pytest.raises(GraphkinError, match=r"(?s)state and batch.*label_column"):
        read_labels(path)
    assert read_labels(path, label_column="state").to_dict() == LABELS


def test_an_r_data_frame(tmp_path):
    genes = EXPECTED.columns.astype(object)  # rdata cannot write pandas 3's text index
    rdata.write_rds(tmp_path / "x.rds", EXPECTED.T.set_axis(genes))
    assert_expected_values(read_expression(tmp_path / "x.rds"))


def test_the_orientation_and_its_basis_are_reported(save):
    path = save(EXPECTED.to_csv(), "values.csv")
    with collect_diagnostics() as diagnostics:
        assert_expected_values(read_cohort_files(path, save("GSM3 x\nGSM1 y"))[0])
        assert_expected_values(read_cohort_files(path, constraints=save("GSM1 GSM2 must"))[0])
        assert_expected_values(read_expression(path, orientation="samples-in-rows"))
        assert_expected_values(read_expression(path))
        assert list(read_expression(save("x,a,b\nc,1.5,2\nd,3,4")).index) == ["a", "b"]
    assert [
        (diagnostic.values["orientation"], diagnostic.values["orientation_basis"])
        for diagnostic in diagnostics
        if diagnostic.code == "expression_read"
    ] == [
        ("samples-in-rows", "sample_names"),
        ("samples-in-rows", "sample_names"),
        ("samples-in-rows", "option"),
        ("samples-in-rows", "id_patterns"),
        ("genes-in-rows", "default"),
    ]


def test_duplicate_genes_get_the_same_names_in_any_row_order(save):
    rows = ["A 1 2", "A 5 6", "B 3 4", "A 8 9"]
    for order in (rows, rows[::-1]):
        frame = read_expression(save("\n".join(["gene s t", *order])))
        assert frame.loc["s"].to_dict() == {"A": 8, "A (2)": 5, "A (3)": 1, "B": 3}


def test_numbers_as_sample_names(save):
    assert list(read_expression(save("gene 1 2\na 5 6")).index) == ["1", "2"]
    path = save("x 1 2\na 5 6")
    with pytest.raises(GraphkinError, match="header=yes or header=no"):
        read_expression(path)
    assert read_expression(path, layout={"header": "no"}).shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "g3\t1\t2\toops\n", "line 4: 'oops' in GSM3"),
        (PLAIN + "g3\t1", "line 4: expected 4 cells"),
        (PLAIN.replace("GSM2", "GSM1"), "duplicate sample names: GSM1"),
        (GCT_13.replace("2\t3\t1", "9\t3\t1"), "declares 9 genes"),
        (SERIES.rpartition("!")[0], "ends inside its table"),
    ],
)
def test_errors_in_values(save, text, message):
    with pytest.raises(GraphkinError, match=message):
        read_expression(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "GSM3 ill\nGSM2 well\nGSM1 ill",
        "biopsy verdict\nGSM1 ill\nGSM2 well\nGSM3 ill",
        "age,label,sample\n50,ill,GSM1\n60,well,GSM2\n70,ill,GSM3\n80,NA,GSM4",
        '"x"\n"GSM1" "ill"\n"GSM2" "well"\n"GSM3" "ill"',
        "3 2 1\n# ill well\nill well ill",
        "3 2 1\r\n#ill well\r\n0 1 0\r\n",
        "3 2 1\n# ill well\nx y x",
    ],
)
def test_layouts_of_labels(save, text):
    assert read_labels(save(text), samples=list(LABELS)).to_dict() == LABELS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2 1\n# a b\na b", "expression table has 3"),
        ("GSM1 a\nGSM1 b", "labels GSM1 as a and b"),
        ("GSM1 EWS\nGSM2 ews", "'EWS' and 'ews'"),
    ],
)
def test_errors_in_labels(save, text, message):
    with pytest.raises(GraphkinError, match=message):
        read_labels(save(text), samples=list(LABELS))


def test_constraints(save):
    pairs = read_constraints(save("01 2 Must-link\n2 3 cannot"))
    assert pairs.to_numpy().tolist() == [["01", "2", "must"], ["2", "3", "cannot"]]
    assert read_constraints(save("a b link")).empty and read_labels(save("sample label")).empty
    with pytest.raises(GraphkinError, match="line 1"):
        read_constraints(save("p q maybe\nx y must"))
    with pytest.raises(GraphkinError, match=r"line 3: .*'maybe'"):
        read_constraints(save("a b link\nx y must\nx z maybe"))


def test_a_first_column_of_counts_is_a_sample_and_one_of_ids_is_not(save):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(5, 2, (60, 1)), (60, 4))
    ids = rng.permutation(10_000)[:60, None]
    for table in counts, np.hstack([ids, counts]):
        path = save(pd.DataFrame(table).to_csv(header=False, index=False))
        np.testing.assert_array_equal(read_expression(path, layout={"header": "no"}).T, counts)
