"""A file per algorithm: its MRJob, and the function that users call."""
