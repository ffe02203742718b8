"""Times mrlab beside its rivals and compares their answers. Run `python -m benchmarks --help`."""
