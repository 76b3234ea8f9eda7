"""Where the workflow and its resources lie: inside an installed wheel, or around a clone."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def get_cache_directory() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("GRAPHKIN_CACHE") or user_cache_dir("graphkin"))
