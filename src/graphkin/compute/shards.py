"""Dividing work among jobs."""

from graphkin.errors import GraphkinError


def get_shard_slice(shard: str | None) -> slice:
    """The tasks of shard "I/N": every N-th, from the I-th.

    >>> list(range(7)[get_shard_slice("2/3")])
    [1, 4]
    """
    number, _, total = ("1/1" if shard is None else str(shard)).partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise GraphkinError(f"shard must be I/N with I from 1 to N, such as 2/8, not {shard!r}.")
    return slice(int(number) - 1, None, int(total))
