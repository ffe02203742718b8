"""Files to blocks and back, on disk or in HDFS."""
