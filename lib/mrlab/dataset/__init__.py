"""A typed, lazy collection of key-value pairs, which compiles to MRJob steps."""

from mrlab.dataset.api import Dataset

__all__ = ["Dataset"]
