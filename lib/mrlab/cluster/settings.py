"""Hadoop's settings for mrlab's cluster, whether its roles share a machine or have a container each."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.cluster.install import HADOOP_VERSION
from mrlab.errors import MrlabError
from mrlab.machine import cores, memory

Settings = dict[str, object]

LOOPBACK = "127.0.0.1"
USUAL_PORTS = {"hdfs_web": 9870, "yarn_web": 8088, "hdfs": 8020, "scheduler": 8030, "tracker": 8031, "yarn": 8032}
DAEMON_MB = 300

# Hadoop's processes live for seconds or sit idle, so a quick start matters more than peak speed.
JVM_OPTIONS = (
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:MetaspaceSize=256m",
    "-Djava.net.preferIPv4Stack=true",
)

# Hadoop's own intervals suit thousands of nodes; here they would be most of a step's time.
QUICK: Settings = {
    "mapreduce.client.completion.pollinterval": 50,
    "mapreduce.client.progressmonitor.pollinterval": 50,
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 50,
    "yarn.client.application-client-protocol.poll-interval-ms": 50,
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 10,
    "dfs.client.block.write.locateFollowingBlock.retries": 12,
    "dfs.namenode.safemode.extension": 0,
    "mapreduce.client.submit.file.replication": 2,
    "mapreduce.job.reduce.slowstart.completedmaps": 1.0,
    "mapreduce.map.speculative": False,
    "mapreduce.reduce.speculative": False,
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
    "yarn.scheduler.capacity.node-locality-delay": 0,
}

# A dead node is noticed in seconds, where Hadoop would wait ten minutes.
WATCHFUL: Settings = {
    "dfs.replication": 2,
    "dfs.heartbeat.interval": "1s",
    "dfs.namenode.heartbeat.recheck-interval": 5000,
    "dfs.namenode.stale.datanode.interval": 5000,
    "dfs.namenode.avoid.read.stale.datanode": True,
    "dfs.namenode.avoid.write.stale.datanode": True,
    "dfs.namenode.redundancy.considerLoad": False,
    "dfs.client.block.write.replace-datanode-on-failure.policy": "NEVER",
    "ipc.client.connect.max.retries": 2,
    "mapreduce.reduce.shuffle.connect.timeout": 5000,
    "yarn.nm.liveness-monitor.expiry-interval-ms": 15000,
    "yarn.client.nodemanager-connect.max-wait-ms": 10000,
    "yarn.client.nodemanager-connect.retry-interval-ms": 1000,
    "yarn.resourcemanager.connect.max-wait.ms": 60000,
    "yarn.resourcemanager.connect.retry-interval.ms": 500,
    "yarn.resourcemanager.am.max-attempts": 4,
    "mapreduce.am.max-attempts": 4,
    # A laptop's disk is often over Hadoop's 90% with plenty of room left.
    "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
    "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb": 200,
    "yarn.nodemanager.disk-health-checker.interval-ms": 5000,
}


def chosen_ports() -> dict[str, int]:
    """Hadoop's usual ports, or six in a row from MRLAB_CLUSTER_PORT."""
    first = os.environ.get("MRLAB_CLUSTER_PORT")
    if not first:
        return USUAL_PORTS
    if not (first.isdecimal() and 1024 <= int(first) <= 65530):
        raise MrlabError(f"MRLAB_CLUSTER_PORT is {first!r}; give a port from 1024 to 65530")
    return {name: int(first) + number for number, name in enumerate(USUAL_PORTS)}


@dataclass(frozen=True)
class Network:
    """Where the masters are, and which hosts may call the cluster."""

    namenode: str = LOOPBACK
    resourcemanager: str = LOOPBACK
    subnet: str = "127.0.0.0/8"
    ports: dict[str, int] = field(default_factory=chosen_ports)

    def settings(self) -> Settings:
        manager = self.resourcemanager
        return {
            "fs.defaultFS": f"hdfs://{self.namenode}:{self.ports['hdfs']}",
            "dfs.namenode.http-address": f"{self.namenode}:{self.ports['hdfs_web']}",
            "dfs.namenode.datanode.registration.ip-hostname-check": False,
            "yarn.resourcemanager.hostname": manager,
            "yarn.resourcemanager.address": f"{manager}:{self.ports['yarn']}",
            "yarn.resourcemanager.scheduler.address": f"{manager}:{self.ports['scheduler']}",
            "yarn.resourcemanager.resource-tracker.address": f"{manager}:{self.ports['tracker']}",
            "yarn.resourcemanager.webapp.address": f"{manager}:{self.ports['yarn_web']}",
            "yarn.resourcemanager.admin.address": f"{manager}:0",
            # There is no history server. Were this empty, a late client would take a failed job for a good one.
            "mapreduce.jobhistory.address": f"{manager}:0",
            # Each job's master listens on every interface, whatever is set here; this policy turns other hosts away.
            "hadoop.security.authorization": True,
            "security.service.authorization.default.hosts": self.subnet,
            # Nor may a web page, open in a browser on this machine, submit a job or change a file.
            "yarn.webapp.enable-rest-app-submissions": False,
            "yarn.resourcemanager.webapp.rest-csrf.enabled": True,
            "dfs.webhdfs.rest-csrf.enabled": True,
            # By default WebHDFS refuses a login name that starts with a digit, as a student's number does.
            "dfs.webhdfs.user.provider.user.pattern": ".+",
        }


def capacity(nodes: int) -> Settings:
    """Three quarters of this machine's memory, and its cores, shared among the nodes."""
    machine_mb = memory() // 2**20
    most = (machine_mb - 2 * DAEMON_MB) // (2 * DAEMON_MB + 512)
    if nodes > most:
        remedy = f"ask for at most {most}" if most > 0 else "use --runner local"
        raise MrlabError(f"{machine_mb} MB of memory is too little for a cluster of {nodes}; {remedy}")
    node_cores = max(1, cores() // nodes)
    share_mb = (machine_mb * 3 // 4 - 2 * DAEMON_MB) // nodes - 2 * DAEMON_MB
    node_mb = max(2048, min(share_mb, 2048 * (node_cores + 2)) // 512 * 512)
    task_mb = 2048 if node_mb >= 4096 else 1024
    return {
        "yarn.nodemanager.resource.memory-mb": node_mb,
        "yarn.nodemanager.resource.cpu-vcores": node_cores,
        "yarn.nodemanager.vmem-check-enabled": False,
        "yarn.scheduler.minimum-allocation-mb": 256,
        "yarn.scheduler.maximum-allocation-mb": node_mb,
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": 100,
        "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
        "yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments": 1,
        "yarn.app.mapreduce.am.resource.mb": task_mb // 2,
        "yarn.app.mapreduce.am.command-opts": "-Xmx400m",
        "mapreduce.map.memory.mb": task_mb,
        "mapreduce.reduce.memory.mb": task_mb,
    }


def framework(folder: Path, task_jvm: str) -> Settings:
    """Where the jars and the NameNode's files are, and how YARN starts MapReduce."""
    jars = folder / "hadoop" / "dist" / "lib"
    return {
        "hadoop.tmp.dir": folder / "run" / "tmp",
        "dfs.namenode.name.dir": (folder / "hdfs" / "name").as_uri(),
        "mapreduce.framework.name": "yarn",
        "mapreduce.application.classpath": f"{jars}/*",
        # Left to find its own jar, streaming fails on a space in the path.
        "stream.shipped.hadoopstreaming": jars / f"hadoop-streaming-{HADOOP_VERSION}.jar",
        "mapreduce.admin.map.child.java.opts": task_jvm,
        "mapreduce.admin.reduce.child.java.opts": task_jvm,
        "yarn.app.mapreduce.am.admin-command-opts": task_jvm,
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.env-whitelist": "JAVA_HOME,HADOOP_CONF_DIR,PATH,LANG,LC_ALL,TZ",
    }


def node(folder: Path, number: int, host: str) -> Settings:
    """What one node does not share with the others. Port 0 is any free port."""
    servers = ("address", "http.address", "ipc.address"), ("address", "localizer.address", "webapp.address")
    return {
        **{f"dfs.datanode.{server}": f"{host}:0" for server in servers[0]},
        **{f"yarn.nodemanager.{server}": f"{host}:0" for server in servers[1]},
        "mapreduce.shuffle.port": 0,
        "dfs.datanode.hostname": host,
        "dfs.datanode.data.dir": (folder / "hdfs" / f"node-{number}").as_uri(),
        "yarn.nodemanager.local-dirs": folder / "run" / f"node-{number}" / "local",
        "yarn.nodemanager.log-dirs": folder / "run" / f"node-{number}" / "logs",
    }
