"""`mrlab cluster`: start, inspect and stop Hadoop."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrlab.cluster import Status


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("cluster", help="start, inspect or stop a Hadoop cluster on this machine")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    up = actions.add_parser("up", help="start the cluster, or resize it")
    up.add_argument("--nodes", type=int, metavar="N", help="nodes to run (default: as many as now, or 1)")
    up.set_defaults(handler=_up)
    actions.add_parser("status", help="ask the cluster that jobs would use about itself").set_defaults(handler=_status)
    actions.add_parser("down", help="stop the cluster; HDFS keeps its contents").set_defaults(handler=_down)
    actions.add_parser("clean", help="remove your uploads from the cluster's HDFS").set_defaults(handler=_clean)


def _up(arguments: argparse.Namespace) -> None:
    from mrlab import cluster

    _show(cluster.up(arguments.nodes))
    if not cluster.find_site().own:
        print("Jobs will use this cluster once HADOOP_HOME and HADOOP_CONF_DIR are unset.", file=sys.stderr)


def _status(_: argparse.Namespace) -> int:
    from mrlab import cluster

    site = cluster.find_site()
    found = cluster.status() if site.own else cluster.inspect(site)
    if not found:
        print("The cluster is stopped; `mrlab cluster up` starts it.")
        return 1
    _show(found)
    return 1 if found.obstacle else 0


def _down(_: argparse.Namespace) -> None:
    from mrlab import cluster

    cluster.down()
    print("mrlab's cluster is stopped.")


def _clean(_: argparse.Namespace) -> None:
    from mrlab.runners.hadoop import remove_uploads

    print(f"Removed {remove_uploads() / 10**6:.1f} MB of uploads.")


def _show(status: "Status") -> None:
    rows = [
        ("Cluster", f"Hadoop {status.version}, {'started by mrlab' if status.own else 'named by the environment'}"),
        ("Nodes", f"{status.nodes} live (DataNodes: {status.datanodes}) on {', '.join(status.hosts) or 'no host'}"),
        ("Offers", f"{status.memory_mb / 1024:.1f} GB of memory, {status.cores} virtual cores"),
        ("HDFS", f"{status.hdfs}, web {status.hdfs_web}"),
        ("YARN", f"web {status.yarn_web}"),
        *(("Unhealthy", reason) for reason in status.unhealthy),
        ("State", status.obstacle or "ready"),
    ]
    for label, text in rows:
        print(f"{label:<10}{text}")
