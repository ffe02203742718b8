"""A new project, from the files that ship with mrlab."""

from pathlib import Path

from mrlab.errors import at
from mrlab.project import template

FILES = (
    "notebooks/*.ipynb",
    "datasets/catalog.yml",
    "datasets/README.md",
    "reports/*.yml",
    "docker-compose.yml",
    "Dockerfile",
    ".dockerignore",
    ".gitignore",
)


def init(folder: str | Path) -> dict[str, bool]:
    """Copy the notebooks, catalog, studies and compose file into `folder`, and overwrite nothing.

    Gives each file's name, and whether it was created.
    """
    shipped = template(".")
    names = [path.relative_to(shipped).as_posix() for pattern in FILES for path in sorted(shipped.glob(pattern))]
    return {name: _create(Path(folder, name), (shipped / name).read_bytes()) for name in names}


def _create(path: Path, content: bytes) -> bool:
    if path.exists() or path.is_symlink():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise at(str(error.filename or path), None, f"{error.strerror}; choose another folder") from None
    return True
