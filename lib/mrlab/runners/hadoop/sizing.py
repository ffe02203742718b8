"""How large a task's container is, and how its memory is shared between Java and Python."""

from dataclasses import dataclass

from mrlab.cluster import Site, Status
from mrlab.errors import MrlabError
from mrlab.options import RunOptions
from mrlab.runners.memory import LIBRARIES, SMALLEST_TASK

USUAL_MB = 2048
SMALLEST_MB = 1024
# The JVM only pipes and sorts. It may grow to half of the container for a large block, but seldom needs to.
HEAP_SHARE = 0.5
USUAL_JVM_MB = 450


@dataclass(frozen=True)
class Containers:
    megabytes: int
    slots: int
    task_memory: int  # bytes of data

    @classmethod
    def plan(cls, options: RunOptions, site: Site, status: Status) -> "Containers":
        master_mb = int(site.get("yarn.app.mapreduce.am.resource.mb", "1536"))
        largest = min(status.largest_container_mb, status.memory_mb - master_mb)
        configured = int(site.get("mapreduce.map.memory.mb", "-1"))
        wanted = (
            options.memory // 2**20 + USUAL_JVM_MB if options.memory else configured if configured > 0 else USUAL_MB
        )
        given = (options.jobconf or {}).get("mapreduce.map.memory.mb", "")
        megabytes = int(given) if given.isdecimal() else max(min(wanted, largest), SMALLEST_MB)
        if megabytes > largest:
            raise MrlabError(
                f"a task needs a container of {megabytes} MB, and the cluster has room for {largest} MB; "
                "give its nodes more memory, or ask for less"
            )
        for_python = min((megabytes - USUAL_JVM_MB) * 2**20, options.memory or megabytes * 2**20)
        slots = max(min(status.cores, (status.memory_mb - master_mb) // megabytes), 1)
        return cls(megabytes, slots, max((for_python - LIBRARIES) * 2 // 3, SMALLEST_TASK))

    def settings(self, uber: bool) -> dict[str, object]:
        settings: dict[str, object] = {
            "mapreduce.map.memory.mb": self.megabytes,
            "mapreduce.reduce.memory.mb": self.megabytes,
            "mapreduce.job.heap.memory-mb.ratio": HEAP_SHARE,
            "mapreduce.task.io.sort.mb": 64,
            "mapreduce.reduce.shuffle.input.buffer.percent": 0.2,
            "mapreduce.job.ubertask.enable": uber,
        }
        if uber:  # the master's container is then the tasks' too
            settings["yarn.app.mapreduce.am.resource.mb"] = self.megabytes
            settings["yarn.app.mapreduce.am.command-opts"] = f"-Xmx{int(self.megabytes * HEAP_SHARE)}m"
        return settings
