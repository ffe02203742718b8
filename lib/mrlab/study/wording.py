"""Numbers and names as a sentence needs them."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from mrlab.formats.storage import is_hdfs


def count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "pair"), count(1200, "pair")
    ('1 pair', '1,200 pairs')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object]) -> str:
    """
    >>> listed("abc")
    'a, b and c'
    """
    *first, last = [str(item) for item in items] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def quoted(name: object) -> str:
    return f"“{name}”"


def duration(seconds: float) -> str:
    """
    >>> duration(0.0123), duration(1.5), duration(57.9)
    ('0.012 s', '1.50 s', '57.9 s')
    """
    return f"{seconds:,.{3 if seconds < 0.1 else 2 if seconds < 10 else 1}f} s"


def tiny(value: float) -> str:
    """
    >>> tiny(1e-9), tiny(1.333e-8), tiny(0.001)
    ('1e-9', '1.3e-8', '0.001')
    """
    return f"{value:.2g}".replace("e-0", "e-")


def size_label(runner: str, size: int) -> str:
    return count(size, "node" if runner == "hadoop" else "worker")


def setting(name: str, value: Any) -> str:
    return f"{name}={value}"


def public(value: Any) -> Any:
    """A value as a page may show it: of an absolute path only the last name, and of a password nothing."""
    if isinstance(value, dict):
        return {key: "…" if is_secret(key) else public(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(public, value))
    if isinstance(value, str) and (PurePath(value).is_absolute() or is_hdfs(value)):
        return PurePath(value).name
    return value


def is_secret(name: object) -> bool:
    """Whether a setting holds a credential, as Hadoop's `fs.s3a.secret.key` does."""
    return bool(re.search(r"(?i)secret|password|credential|[._]token$|(access|account|api)[._]key", str(name)))
