"""Shows a job's options in its function's signature and docstring, for tab completion and `?`."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

from mrlab.options import JOB_OPTIONS
from mrlab.result import Result

Function = TypeVar("Function", bound=Callable[..., Result])


def with_options(function: Function) -> Function:
    declared = sorted(
        fields(JOB_OPTIONS[function.__name__]), key=lambda option: -_depth(function.__name__, option.name)
    )
    signature = inspect.signature(function)
    keywords = [inspect.Parameter(o.name, inspect.Parameter.KEYWORD_ONLY, default=o.default) for o in declared]

    @wraps(function)  # completion reads a function's source in preference to its signature; this one has none to read
    def call(*arguments: Any, **options: Any) -> Result:
        return function(*arguments, **options)

    del call.__wrapped__
    call.__signature__ = signature.replace(parameters=[*list(signature.parameters.values())[:2], *keywords])  # type: ignore[attr-defined]
    lines = [f"{o.name}: {o.metadata['help']}{_choices(o.metadata['parse'])}" for o in declared]
    source = "source: a file, folder, glob, hdfs:// URL or dataset name, a list of those, a DataFrame, Series or dict"
    output = "output: a .txt, .csv, .tsv or .parquet file to write, or a folder in HDFS"
    call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", source, output, *lines])
    return call  # type: ignore[return-value]


def _depth(job: str, name: str) -> int:
    """How particular to a job an option is."""
    return min(len(cls.__mro__) for cls in JOB_OPTIONS[job].__mro__ if name in getattr(cls, "__dataclass_fields__", ()))


def _choices(parse: object) -> str:
    return f" ({', '.join(parse.names)})" if hasattr(parse, "names") else ""
