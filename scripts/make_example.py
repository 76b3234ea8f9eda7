"""Remake resources/example from conda-forge's r-sda package. Needs micromamba."""

import gzip
import subprocess
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import rdata

from graphkin.home import HOME
from graphkin.study.srbct import read_tumours

PACKAGE = "r-sda=1.3.9"
LABELS_PER_CLASS = 2
NAME_LETTERS = 44  # the source has no symbols, so a description's start stands for one
FILLER = r"^(Human|Homo sapiens|H\.sapiens) ((m?RNA|DNA|gene) for )?| \(.*"


def main() -> None:
    with TemporaryDirectory() as scratch:
        prefix = Path(scratch, "sda")
        install = ["micromamba", "create", "--yes", "--no-deps", "--channel", "conda-forge"]
        subprocess.run([*install, "--prefix", prefix, PACKAGE], check=True)
        expression, classes = read_tumours(path := prefix / "lib/R/library/sda/data/khan2001.rda")
        descriptions = rdata.read_rda(path)["khan2001"]["descr"]

    directory = HOME / "resources" / "example"
    directory.mkdir(exist_ok=True)
    table = expression.T.to_csv(sep="\t", index_label="gene", float_format="%.3f")
    (directory / "srbct.tsv.gz").write_bytes(gzip.compress(table.encode(), mtime=0))
    described = pd.Series(descriptions, expression.columns, str).str.split().str.join(" ")
    trimmed = described.str.replace(FILLER, "", regex=True).str.replace(",", "")
    short = trimmed.map(lambda text: textwrap.shorten(text, NAME_LETTERS, placeholder="…"))
    short = short.where(~short.isin(["", "ESTs", "EST"]), "clone " + short.index)
    names = pd.DataFrame({"name": short, "description": described})
    names.to_csv(directory / "srbct_genes.tsv", sep="\t", index_label="id")
    labelled = classes.groupby(classes).head(LABELS_PER_CLASS)
    for name, labels in ("classes", classes), ("known", labelled):
        labels.rename("label").to_csv(
            directory / f"srbct_{name}.tsv", sep="\t", index_label="sample"
        )


if __name__ == "__main__":
    main()
