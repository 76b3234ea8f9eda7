"""An ExpressionSet as old versions of Biobase saved it, written byte by byte in R's format."""

import struct

from graphkin import read_expression


def pack_integers(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def pack_string(string):
    return pack_integers(9 | 64 << 12, len(string)) + string.encode()


NULL, WITH_ATTRIBUTES = pack_integers(254), 1 << 9


def pack_pairlist(name, value):
    """A pairlist with one named element."""
    return pack_integers(2 | 1 << 10, 1) + pack_string(name) + value + NULL


def test_values_that_are_a_promise_in_an_unhashed_environment(tmp_path):
    values = struct.pack(">6d", 1, 2, 3, 4, 5, 6)
    matrix = (
        pack_integers(14 | WITH_ATTRIBUTES, 6)
        + values
        + pack_pairlist("dim", pack_integers(13, 2, 3, 2))
    )
    promise, namespace = (
        pack_integers(5) + matrix + NULL,
        pack_integers(249, 0, 1) + pack_string("Biobase"),
    )
    environment = pack_integers(4, 0) + namespace + pack_pairlist("exprs", promise) + NULL + NULL
    content = pack_integers(2, 0x30000, 0x20300, 25 | WITH_ATTRIBUTES) + pack_pairlist(
        "assayData", environment
    )
    (path := tmp_path / "old.rds").write_bytes(b"X\n" + content)
    assert read_expression(path).to_numpy().tolist() == [[1, 2, 3], [4, 5, 6]]
