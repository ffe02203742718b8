"""Runs any MRJob, embedded or on Hadoop, and records what each step cost."""
