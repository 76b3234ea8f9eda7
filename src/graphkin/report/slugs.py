"""Names for anchors and exported files."""

import re


class SlugRegistry:
    """Creates unique names that are safe in any file system and URL."""

    def __init__(self) -> None:
        self._slugs: set[str] = set()

    def create(self, *words: str) -> str:
        """
        >>> slugs = SlugRegistry()
        >>> slugs.create("query", "A/B"), slugs.create("query", "a b")
        ('query-a-b', 'query-a-b-2')
        """
        parts = (re.sub(r"[^a-z0-9]+", "-", word.lower())[-60:].strip("-") for word in words)
        slug = stem = "-".join(filter(None, parts))
        count = 1
        while slug in self._slugs:
            count += 1
            slug = f"{stem}-{count}"
        self._slugs.add(slug)
        return slug
