"""Hadoop's SequenceFiles, version 6, on any binary stream. Nothing in a file is ever run as code."""

from mrlab.formats.sequencefile.reading import MAGIC, Reader
from mrlab.formats.sequencefile.writables import choose_writable, writable_names
from mrlab.formats.sequencefile.writing import write_pairs

__all__ = ["MAGIC", "Reader", "choose_writable", "writable_names", "write_pairs"]
