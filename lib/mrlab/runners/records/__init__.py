"""Runs ordinary, record-at-a-time MRJobs: in local processes, or as streaming tasks on Hadoop."""
