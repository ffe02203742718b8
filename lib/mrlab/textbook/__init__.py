"""The five algorithms as courses teach them: short MRJobs that see one record at a time.

Each runs under `mrlab run NAME`, under stock mrjob (`python -m mrlab.textbook.NAME INPUT`), and in this process
through `solve`, which keeps the records of every step.
"""

from mrlab.textbook.solving import JOBS, Solution, Step, solve

__all__ = ["JOBS", "Solution", "Step", "solve"]
