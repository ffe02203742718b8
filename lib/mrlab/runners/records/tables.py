"""Pairs and step costs as pandas tables."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import pandas as pd

from mrlab.runners.context import StepCost


def pair_table(pairs: Sequence[tuple[Any, Any]]) -> pd.DataFrame:
    """A column of several types holds objects: pandas would turn 1 beside None into 1.0."""
    columns = {"key": [key for key, _ in pairs], "value": [value for _, value in pairs]}
    return pd.DataFrame(
        {
            name: pd.Series(cells, dtype=None if len(set(map(type, cells))) == 1 else object)
            for name, cells in columns.items()
        }
    )


def step_table(steps: Sequence[StepCost]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, steps), columns=[field.name for field in fields(StepCost)])
