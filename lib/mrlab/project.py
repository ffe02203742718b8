"""Where the user's project is, and where the files that ship with mrlab are."""

import os
from pathlib import Path

CATALOG = Path("datasets", "catalog.yml")


def find_root(start: str | Path | None = None) -> Path | None:
    """The nearest folder, from `start` or the working folder upward, that has a catalog."""
    folder = Path(start or ".").resolve()
    # Path.is_file would raise on a parent that we may not enter.
    return next((root for root in (folder, *folder.parents) if os.path.isfile(root / CATALOG)), None)  # noqa: PTH113


def template(relative: str | Path) -> Path:
    """A shipped file or folder, such as `notebooks/tfidf.ipynb`: inside a wheel, or at the root of a checkout."""
    package = Path(__file__).resolve().parent
    packed = package / "template"
    return (packed if packed.is_dir() else package.parents[1]) / relative
