"""Runs MRJobs on a Hadoop cluster: streaming on YARN, with files in HDFS."""

from mrlab.runners.hadoop.context import HadoopContext
from mrlab.runners.hadoop.workspace import remove_uploads

__all__ = ["HadoopContext", "remove_uploads"]
