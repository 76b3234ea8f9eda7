"""Matching the names in labels, constraints or metadata to the samples of an assay."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, takewhile

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Ints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count, format_list, format_suggestions

_FILE_SUFFIX = re.compile(
    r"(_S\d+(_L\d{3})?(_R[12])?(_001)?)?([._]?Aligned\..*|(\.(sorted|dedup|bam|sam|cram|cel|fastq|fq|txt|tsv|counts?|gz))*)$",
    re.I,
)
_TCGA_PATIENT_ID_LENGTH = len("TCGA.AB.1234")

type _Tokens = tuple[str, ...]


def _tokenize(name: str) -> _Tokens:
    """R replaces punctuation by dots, and prefixes a leading digit with X."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"^X(?=\d)", "", name).casefold()))


def _get_file_stem(name: str) -> str:
    return _FILE_SUFFIX.sub("", re.split(r"[/\\]", name)[-1], 1)


def _count_common_prefix(names: list[_Tokens]) -> int:
    is_common = (len(set(tokens)) == 1 < len(names) for tokens in zip(*names, strict=False))
    return sum(takewhile(bool, is_common))


def _iter_name_variants(samples: Sequence[str]) -> Iterator[list[_Tokens]]:
    """The names and then their file stems, each with ever less of the common prefix and suffix."""
    for names in samples, list(map(_get_file_stem, samples)):
        tokenized = list(map(_tokenize, names))
        prefix_length = _count_common_prefix(tokenized)
        suffix_length = _count_common_prefix([tokens[::-1] for tokens in tokenized])
        for left, right in product(range(prefix_length + 1), range(suffix_length + 1)):
            yield [tokens[left : len(tokens) - right] for tokens in tokenized]


def match_sample_names(samples: Sequence[str], names: Iterable[str]) -> dict[str, list[str]]:
    """The candidate samples of each name that has any.

    >>> match_sample_names(["bam/a1.sorted.bam", "bam/b1.sorted.bam"], ["a1", "b"])
    {'a1': ['bam/a1.sorted.bam']}
    """
    unique_names = set(names)
    matches = {name: [name] for name in unique_names.intersection(samples)}
    if not (inexact_names := unique_names - matches.keys()):
        return matches
    exact_names = set(matches)
    keys = {name: (_tokenize(name), _tokenize(_get_file_stem(name))) for name in inexact_names}
    for variant in _iter_name_variants(samples):
        samples_by_key: dict[_Tokens, list[str]] = defaultdict(list)
        for sample, tokens in zip(samples, variant, strict=True):
            if tokens and sample not in exact_names:
                samples_by_key[tokens].append(sample)
        for name in inexact_names - matches.keys():
            if candidates := next(filter(None, map(samples_by_key.get, keys[name])), None):
                matches[name] = candidates
    # A TCGA barcode extends the patient's id by the sample's and the portion's.
    barcodes_by_patient = defaultdict(list)
    for sample in samples:
        barcode = ".".join(_tokenize(sample))
        if sample not in exact_names and barcode.startswith("tcga."):
            barcodes_by_patient[barcode[:_TCGA_PATIENT_ID_LENGTH]].append((barcode, sample))
    for name in inexact_names - matches.keys():
        query = ".".join(keys[name][0])
        if candidates := [
            sample
            for barcode, sample in barcodes_by_patient.get(query[:_TCGA_PATIENT_ID_LENGTH], [])
            if barcode.startswith(query) or query.startswith(barcode)
        ]:
            matches[name] = candidates
    return matches


def resolve_sample_names(samples: Sequence[str], names: Sequence[str], source: str) -> list[str]:
    """Replace each name by its sample's. An unmatched name stays; an ambiguous one is an error."""
    matches = match_sample_names(samples, names)
    if ambiguous := [name for name in matches if len(matches[name]) > 1]:
        name = min(ambiguous)
        raise GraphkinError(
            f"{name} in {source} could be {format_list(matches[name], last='or')}. Name the sample."
        )
    if renamed := sorted(name for name in matches if matches[name] != [name]):
        emit(
            "sample_names_joined",
            source=source,
            name_count=len(renamed),
            name=renamed[0],
            sample=matches[renamed[0]][0],
        )
    return [matches.get(name, [name])[0] for name in names]


def get_sample_indices(
    samples: Iterable[object], names: Iterable[object], source: str = "the labels"
) -> Ints:
    """The index of each name in `samples`. An unmatched name is an error."""
    index = pd.Index(list(map(str, samples)), dtype=object)
    resolved = resolve_sample_names(list(index), list(map(str, names)), source)
    if missing := sorted(set(resolved).difference(index)):
        unmatched = sorted(set(index).difference(resolved))
        hints = (f"{name} is unknown.{format_suggestions(name, unmatched)}" for name in missing[:5])
        raise GraphkinError(
            f"The expression table lacks {format_count(len(missing), 'sample')} named in {source}. "
            f"{' '.join(hints)} Its samples are {format_list(sorted(index), 3)}. "
            "Use the same names in both, or remove those rows."
        )
    return np.asarray(index.get_indexer(resolved))
