"""The cluster during a study."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from mrlab import cluster
from mrlab.errors import MrlabError
from mrlab.study.wording import count

REPORTED = ("own", "version", "nodes", "datanodes", "memory_mb", "cores")


@contextmanager
def borrowed_cluster() -> Iterator[Callable[[int], dict[str, Any]]]:
    """Gives a function that brings the cluster to a size, and returns what the cluster then says of itself.

    mrlab's own cluster is left as it was found. Any other is never started or resized.
    """
    found: list[cluster.Status | None] = []

    def resize(nodes: int) -> dict[str, Any]:
        site = cluster.find_site()
        if site.own and not found:
            found.append(cluster.status())
        status = cluster.up(nodes) if site.own else cluster.inspect(site)
        if status.nodes != nodes:
            live = count(status.nodes, "live node")
            raise MrlabError(
                f"the cluster has {live} and is not mrlab's to resize; set cluster_sizes: [{status.nodes}]"
            )
        return {name: asdict(status)[name] for name in REPORTED} | {"hosts": len(status.hosts)}

    try:
        yield resize
    finally:
        for before in found:
            if before:
                cluster.up(max(before.nodes, 1))
            else:
                cluster.down()
