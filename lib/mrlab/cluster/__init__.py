"""Installs, starts, inspects and stops Hadoop.

`up`, `status` and `down` concern mrlab's own cluster. `find_site()` says which cluster `runner="hadoop"` would use,
and its `.own` whether that is mrlab's; `inspect(site)` asks any cluster about itself.
"""

from mrlab.cluster.control import down, status, up
from mrlab.cluster.report import Status, inspect
from mrlab.formats.hdfs_site import Site, find_site

__all__ = ["Site", "Status", "down", "find_site", "inspect", "status", "up"]
