"""Opens, decompresses and decodes an input file, within size limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path, PurePath
from typing import IO, Any

from graphkin.errors import GraphkinError
from graphkin.formatting import format_list

type PathLike = str | os.PathLike[str]

MAX_BYTES = 4 * 10**9
MAX_LINES = 30_000_000
# Real tables compress 3 to 50-fold. The ratio is limited only for output above ANY_RATIO_BYTES.
MAX_COMPRESSION_RATIO = 100
ANY_RATIO_BYTES = 250 * 10**6
_BLOCK_SIZE = 2**23  # characters read at a time, and the maximum line length
_PEEK_SIZE = 2**16  # the length of `InputFile.first_bytes`

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAGIC_NUMBERS = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
}
_DECOMPRESSORS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_READ_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def decode_text(data: bytes, file_name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, in that order of preference."""
    if data.isascii():
        return data.decode()
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise _make_encoding_error(file_name)
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))


def _make_encoding_error(file_name: str) -> GraphkinError:
    return GraphkinError(
        f"{file_name} is not text in UTF-8, UTF-16 or Windows-1252, nor another supported format. "
        'Save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx).'
    )


@cache
def _read_pipe(pipe: Path) -> bytes:
    """Buffer a pipe, which can be read only once, since format detection rereads its start."""
    with pipe.open("rb") as stream:
        return stream.read(ANY_RATIO_BYTES + 1)


class _SizeLimitedStream(io.RawIOBase):
    """Counts the decompressed bytes, since the size that an archive declares may be false."""

    def __init__(self, stream: IO[bytes], file: InputFile) -> None:
        self.stream, self.file, self.byte_count = stream, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.byte_count += len(data)
        self.file.check_size(self.byte_count)
        buffer[: len(data)] = data
        return len(data)


class InputFile:
    """A file or pipe, whose compression is detected from its content.

    Parameters
    ----------
    path : path
    content : bytes, optional
        Read in place of the file, which then only supplies the name.

    Attributes
    ----------
    name : str
        The file name, without its directory, for messages.
    compression : {"", "gzip", "bzip2", "xz", "zip"}
    stem, suffix : str
        Of the decompressed file's name. The suffix is in lower case.
    first_bytes : bytes
        The first 64 KiB after decompression, without a byte order mark, for format detection.
    """

    def __init__(self, path: PathLike, content: bytes | None = None) -> None:
        self.path = Path(path)
        self.name = self.path.name
        if content is None and self.path.is_dir():
            raise GraphkinError(f"{path} is a directory. Give a file inside it.")
        if content is None and not self.path.exists():
            raise GraphkinError(f"{path} does not exist. Check the name and the directory.")
        self._content, self._max_bytes = content, MAX_BYTES
        if content is None and not self.path.is_file():
            self._content, self._max_bytes = _read_pipe(self.path), ANY_RATIO_BYTES
        self.compression = self._zip_member = ""
        self._detect_compression()
        inner_path = PurePath(self._zip_member or self.name)
        if inner_path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip"):
            inner_path = PurePath(inner_path.stem)
        self.stem, self.suffix = inner_path.stem, inner_path.suffix.lower()
        self.first_bytes = self._read_first_bytes()
        # Signatures and line ends are matched as ASCII, so UTF-16 is transcoded.
        if self.first_bytes.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            with self.open() as stream:
                self._content = decode_text(stream.read(), self.name).encode()
            self.compression, self.first_bytes = "", self._content[:_PEEK_SIZE]

    def _detect_compression(self) -> None:
        with self._open_raw() as raw:
            magic, size = raw.read(8), raw.seek(0, os.SEEK_END)
            self.check_size(size)
            matches = (name for name, pattern in _MAGIC_NUMBERS.items() if re.match(pattern, magic))
            self.compression = next(matches, "")
            if self.compression:
                self._max_bytes = min(MAX_BYTES, max(ANY_RATIO_BYTES, MAX_COMPRESSION_RATIO * size))
            if self.compression == "zip":
                self._inspect_zip(raw)

    def _inspect_zip(self, raw: IO[bytes]) -> None:
        members = zipfile.ZipFile(raw).infolist()
        self.check_size(sum(member.file_size for member in members))
        names = [member.filename for member in members if not member.is_dir()]
        if {"[Content_Types].xml", "mimetype"} & set(names):  # the file itself is a workbook
            self.compression = ""
            return
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise GraphkinError(
                f"{self.name} must hold one file, but holds {format_list(names) or 'none'}. "
                "Extract it and give one of them."
            )
        self._zip_member = names[0]

    def _read_first_bytes(self) -> bytes:
        with self.open() as stream:
            data = stream.read(_PEEK_SIZE).removeprefix(BOM_UTF8)
            # Decompression is far faster than parsing, so check a highly compressed file now.
            if self.compression and len(data) > 20 * len(zlib.compress(data, 1)):
                line_count = 0
                while block := stream.read(_BLOCK_SIZE):
                    line_count += block.count(b"\n")
                    self._check_line_count(line_count)
        return data

    def check_size(self, byte_count: int) -> None:
        if byte_count > self._max_bytes:
            raise GraphkinError(
                f"{self.name} {'decompresses to' if self.compression else 'holds'} more than the "
                f"limit of {self._max_bytes // 10**6:,} MB. Keep only the rows and columns that "
                f"you need{', or decompress it first' if self._max_bytes < MAX_BYTES else ''}."
            )

    def _check_line_count(self, line_count: int) -> None:
        if line_count > MAX_LINES:
            raise GraphkinError(
                f"{self.name} exceeds the limit of {MAX_LINES:,} lines. "
                "Keep only the rows that you need."
            )

    @contextmanager
    def _open_raw(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") if self._content is None else io.BytesIO(self._content) as raw:
            try:
                yield raw
            except _READ_ERRORS as error:
                raise GraphkinError(
                    f"{self.name} is damaged or truncated ({error}). Download or save it again."
                ) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open a stream of the decompressed bytes."""
        with self._open_raw() as raw, ExitStack() as stack:
            if not self.compression:
                yield raw
                return
            if self.compression == "zip":
                stream = stack.enter_context(zipfile.ZipFile(raw).open(self._zip_member))
            else:
                stream = stack.enter_context(_DECOMPRESSORS[self.compression](raw))
            yield io.BufferedReader(_SizeLimitedStream(stream, self), 2**16)

    def iter_blocks(self) -> Iterator[tuple[int, str]]:
        """Yield blocks of complete lines, as the number of the first line and the text."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding="latin-1")  # only to find the line ends
            line_number, size = 1, 2**18  # a small first block, since most callers only peek
            while block := text.read(size):
                line_end = text.readline(_BLOCK_SIZE)
                if "\0" in block:
                    raise _make_encoding_error(self.name)
                if len(line_end) == _BLOCK_SIZE:
                    raise GraphkinError(f"{self.name} has a line too long for any table.")
                block += line_end
                if not block.isascii():
                    block = decode_text(block.encode("latin-1"), self.name)
                yield line_number, block
                line_number += block.count("\n")
                size = min(4 * size, _BLOCK_SIZE)
                self._check_line_count(line_number - 1)

    def iter_lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line's number, from 1, and its text without the line end."""
        for first_line, block in self.iter_blocks():
            yield from enumerate(block.removesuffix("\n").split("\n"), first_line)
