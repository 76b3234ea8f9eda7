"""Content signatures of the single output files, for files that have no fingerprint.

A match never proves who wrote a file, so it is replaced only with a backup copy.
"""

import gzip
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

type Signature = Callable[[Path], bool]
PAGE_FOOTER = b"<footer>Made by graphkin"
# The name of a report's figure or table starts with the prefix of its section.
REPORT_FILE_PATTERN = (
    "(query|modules|functions|sets|clustering|assignment|benchmark|network|stability|trees"
    r"|comparison)-[a-z0-9-]+\.(pdf|png|tsv|md|tex)"
)
_SAMPLE_BYTES = 4096


def _create_prefix_signature(pattern: bytes) -> Signature:
    """Return the signature of files whose first bytes match the regular expression."""

    def is_match(path: Path) -> bool:
        with path.open("rb") as stream:
            return bool(re.match(pattern, stream.read(_SAMPLE_BYTES)))

    return is_match


def _create_table_signature(columns: str, body: str = "") -> Signature:
    """`columns` lists the whole header in order; `?` marks an optional column."""
    first, *others = columns.split()
    groups = (f"(\t{name[:-1]})?" if name.endswith("?") else f"\t{name}" for name in others)
    return _create_prefix_signature(f"{first}{''.join(groups)}\n{body}".encode())


TABLE_SIGNATURES = {
    "rank": _create_table_signature(
        "rank gene score query? name? degree tied p_value? fdr? best_rank? worst_rank? links? "
        "support? networks? error? description?"
    ),
    "modules": _create_table_signature(
        "gene module significance? effect? direction? name? description? in_network"
    ),
    "enrich": _create_table_signature("set overlap size p_value fdr expected fold group genes"),
    "annotate": _create_table_signature("gene rank set score name? member size links support"),
    "assign": _create_table_signature("sample cluster class confidence"),
    # Users' own networks have this header too, but seldom weights with six decimals.
    "coexpression": _create_table_signature("a b weight", body=r"(?s:.*)\t0\.\d{6}\n"),
}


def is_report_page(path: Path) -> bool:
    return _create_prefix_signature(rb"\s*<!doctype html>")(path) and (
        PAGE_FOOTER in path.read_bytes()
    )


is_stacked_table = _create_prefix_signature(rb"(benchmark|dataset)\tmethod\t")
is_snakemake_report = _create_prefix_signature(
    rb"(?s)<!doctype html>.*<title>Snakemake Report</title>"
)


def is_report_archive(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return all(re.fullmatch(REPORT_FILE_PATTERN, name) for name in archive.namelist())
    except BadZipFile:
        return False


def is_string_download(path: Path) -> bool:
    try:
        with gzip.open(path) as stream:
            return stream.read1(_SAMPLE_BYTES).startswith((b"protein1 ", b"#string_protein_id\t"))
    except OSError, EOFError, zlib.error:
        return False
