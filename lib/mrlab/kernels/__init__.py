"""Compiled loops over arrays. They are serial, release the GIL and do no I/O."""
