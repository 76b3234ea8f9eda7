"""Downloads public files: those of the catalogue, and STRING's."""

import gzip
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_suggestions
from graphkin.home import HOME, get_cache_directory
from graphkin.io.results.output_file import OutputFile
from graphkin.io.results.policy import OverwritePolicy, check_outputs
from graphkin.io.results.record import compute_sha256
from graphkin.io.results.signatures import is_string_download
from graphkin.io.tables.files import InputFile

STRING_VERSION = "12.0"
STRING_LINKS, STRING_TERMS = "links.detailed", "enrichment.terms"
_STRING_URL = "https://stringdb-downloads.org/download"
_STRING_FILE_NAME = re.compile(r"\d+\.(protein\.[a-z.]+\.v\d+\.\d+)\.txt\.gz")
MAX_ATTEMPTS = 3
MAX_RETRY_DELAY_SECONDS = 600


@dataclass(frozen=True)
class DataSource:
    url: str
    sha256: str | None
    publication: str
    licence: str


@cache
def load_catalogue() -> dict[str, DataSource]:
    """Return the sources in `resources/sources.yaml`, by file name."""
    import yaml

    entries = yaml.safe_load((HOME / "resources" / "sources.yaml").read_text(encoding="utf-8"))
    return {name: DataSource(**entry) for name, entry in entries.items()}


def parse_string_taxon(source: object) -> str | None:
    """Return TAXON if `source` is `string:TAXON`, else None. `list_string_files` validates it.

    >>> parse_string_taxon("string:9606"), parse_string_taxon("links.tsv")
    ('9606', None)
    """
    if isinstance(source, str | os.PathLike) and str(source).startswith("string:"):
        return str(source).removeprefix("string:")
    return None


def list_string_files(taxon: str | int, content: str = STRING_LINKS) -> list[str]:
    """Return the file names of `string:TAXON`: its `content`, protein info and aliases."""
    if not re.fullmatch(r"[0-9]+", str(taxon)):
        raise GraphkinError(
            f"string:{taxon} needs an NCBI taxon number, such as string:4932 for yeast "
            "or string:9606 for human."
        )
    file_types = (content, "info", "aliases")
    return [f"{taxon}.protein.{file_type}.v{STRING_VERSION}.txt.gz" for file_type in file_types]


def find_source(name: str) -> DataSource:
    """Look up a file name in the catalogue, or among STRING's files for one organism."""
    source = load_catalogue().get(name)
    base_url = os.environ.get("GRAPHKIN_STRING_URL")
    string_match = _STRING_FILE_NAME.fullmatch(name)
    if string_match and (base_url or not source):
        url = f"{(base_url or _STRING_URL).rstrip('/')}/{string_match[1]}/{name}"
        return DataSource(url, None, "Szklarczyk et al. 2023", "CC BY 4.0")
    if not source:
        hint = format_suggestions(name, load_catalogue())
        raise GraphkinError(
            f"{name} is not a known source.{hint} `graphkin fetch --list` names them."
        )
    return source


def _download_once(source: DataSource, path: Path) -> None:
    import requests

    with requests.get(
        source.url, headers={"Accept-Encoding": "identity"}, stream=True, timeout=60
    ) as response:
        response.raise_for_status()
        with path.open("wb") as file:
            shutil.copyfileobj(response.raw, file)
    # Some servers declare a .gz file's compression as an encoding. Others compress it again.
    is_encoded = "gzip" in response.headers.get("Content-Encoding", "")
    if is_encoded and compute_sha256(path) != source.sha256:
        with gzip.open(path) as stream, TemporaryFile() as decoded:
            if source.sha256 or stream.peek(2).startswith(b"\x1f\x8b"):
                shutil.copyfileobj(stream, decoded)
                decoded.seek(0)
                with path.open("wb") as file:
                    shutil.copyfileobj(decoded, file)
    if source.sha256 is None:
        if not _is_valid_gzip(path):
            raise GraphkinError("the response is not a complete gzip archive")
    elif source.sha256 != compute_sha256(path):
        raise GraphkinError("its checksum is wrong")


def _is_valid_gzip(path: Path) -> bool:
    """Verify the archive's internal checksum, since STRING publishes none."""
    try:
        file = InputFile(path)
        with file.open() as stream:
            while stream.read(2**20):
                pass
    except GraphkinError:
        return False
    return file.compression == "gzip"


def _download_with_retries(source: DataSource, path: Path) -> None:
    from urllib3 import Retry
    from urllib3.exceptions import HTTPError, InvalidHeader

    for attempt in range(1, MAX_ATTEMPTS + 1):
        try:
            _download_once(source, path)
            return
        except (OSError, EOFError, zlib.error, GraphkinError, HTTPError) as error:
            delay: float = attempt
            with suppress(AttributeError, KeyError, InvalidHeader):
                delay = Retry().parse_retry_after(error.response.headers["Retry-After"])  # type: ignore[union-attr]
            if delay > MAX_RETRY_DELAY_SECONDS:
                raise GraphkinError(f"the server asks to wait {delay / 60:.0f} minutes") from None
            if attempt == MAX_ATTEMPTS:
                raise GraphkinError(str(error)) from None
            time.sleep(delay)


def _copy_or_download(name: str, output: OutputFile, mirrors: Sequence[Path]) -> None:
    source = find_source(name)
    with output.stage() as staged_path:
        for mirror_number, mirror in enumerate(mirrors, 1):
            if not (copy := mirror / name).is_file():
                continue
            if source.sha256 in (None, compute_sha256(copy)):
                shutil.copyfile(copy, staged_path)
                emit("source_copied_from_mirror", file=name)
                return
            emit("mirror_checksum_mismatch", file=name, mirror_number=mirror_number)
        try:
            _download_with_retries(source, staged_path)
        except GraphkinError as error:
            raise GraphkinError(
                f"Could not download {name}: {error}\n"
                f"Get it from {source.url} on another machine, and save it as {output.path} or "
                "in a directory listed under `mirrors` in the config or in $GRAPHKIN_MIRROR. "
                "Or run the offline example: `graphkin init DIR`, then `graphkin run` in DIR."
            ) from None
        emit("source_downloaded", file=name)


def fetch_sources(
    paths: Mapping[str, Path], mirrors: Iterable[Path], policy: OverwritePolicy
) -> None:
    """Write a verified copy of each source, unless its path already holds one.

    Parameters
    ----------
    paths : mapping of str to Path
        The output path by source name. All are checked before the first download.
    mirrors : iterable of Path
        Directories to copy from. They are tried in order, then $GRAPHKIN_MIRROR, then the URL.
    policy : OverwritePolicy
        Determines which existing files may be replaced.
    """
    outputs = {}
    for name, path in paths.items():
        checksum = find_source(name).sha256
        if checksum and path.is_file() and checksum == compute_sha256(path):
            emit("source_already_present", file=path.name)
            continue
        # If the catalogue has a checksum, a file that does not match it is not an earlier download.
        signature = None if checksum else is_string_download
        outputs[name] = OutputFile(path, f"fetch {name}", f"fetch {name}", policy, signature)
    check_outputs(*outputs.values())
    environment_mirrors = os.environ.get("GRAPHKIN_MIRROR", "").split(os.pathsep)
    directories = [*mirrors, *map(Path, filter(None, environment_mirrors))]
    for name, output in outputs.items():
        _copy_or_download(name, output, directories)


def fetch_source(name: str, path: Path, mirrors: Iterable[Path] = ()) -> None:
    """Call `fetch_sources` for one source, with the default overwrite policy."""
    fetch_sources({name: path}, mirrors, OverwritePolicy())


def fetch_string_files(
    taxon: str, directory: Path | None = None, content: str = STRING_LINKS
) -> list[Path]:
    """Return the paths of `list_string_files` in `directory` or the cache, fetching any missing."""
    directory = directory or get_cache_directory()
    paths = [directory / name for name in list_string_files(taxon, content)]
    for path in paths:
        if not path.is_file():
            fetch_source(path.name, path)
        checksum = compute_sha256(path)
        emit("string_file_used", file=path.name, version=STRING_VERSION, sha256=checksum)
    return paths
