"""What a running cluster says of itself, through YARN's REST API and the NameNode's JMX page."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from mrlab.errors import MrlabError
from mrlab.formats.hdfs_site import Site
from mrlab.formats.hdfs_web import Unreachable, new_session

TIMEOUT = (3, 20)


@dataclass(frozen=True)
class Status:
    """`nodes` counts healthy NodeManagers; `memory_mb` and `cores` are what they offer together."""

    own: bool
    version: str
    nodes: int
    datanodes: int
    memory_mb: int
    cores: int
    largest_container_mb: int
    hosts: list[str]
    hdfs: str
    hdfs_web: str
    yarn_web: str
    safe_mode: str
    unhealthy: list[str]

    @property
    def obstacle(self) -> str | None:
        """Why no job can run, if none can."""
        if self.nodes == 0 and self.unhealthy:
            return f"no node is healthy; YARN says: {self.unhealthy[0]}; free some disk space or mend the node"
        if self.nodes == 0 or self.datanodes == 0:
            remedy = "run `mrlab cluster up`" if self.own else "start its workers"
            return f"the cluster has {self.nodes} live NodeManagers and {self.datanodes} live DataNodes; {remedy}"
        if self.safe_mode:
            return f"HDFS cannot be written: {self.safe_mode} Wait, or run `hadoop dfsadmin -safemode leave`"
        return None


class Yarn:
    """The ResourceManager's REST API. A standby redirects to the active one."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.url = site.resourcemanagers[0]

    def ask(self, path: str, method: str = "GET", body: object = None, **query: str) -> Any:
        for url in dict.fromkeys([self.url, *self.site.resourcemanagers]):
            try:
                answer = _call(self.site, method, f"{url}/ws/v1/cluster/{path}", query, body)
            except requests.RequestException as error:
                cause = error
            else:
                self.url = url
                return answer
        raise Unreachable.at("YARN's ResourceManager", self.site.resourcemanagers, cause, self.site.remedy)

    def applications(self, **query: str) -> list[dict[str, Any]]:
        """Those that have not ended."""
        answer = self.ask("apps", "GET", None, states="NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", **query)
        return _items(answer, "apps", "app")

    def kill(self, tag: str) -> None:
        for application in self.applications(applicationTags=tag):
            self.ask(f"apps/{application['id']}/state", "PUT", {"state": "KILLED"})


def inspect(site: Site) -> Status:
    """Ask a cluster about itself. It is an error if its masters do not answer."""
    namenode, state = _active_namenode(site)
    yarn = Yarn(site)
    nodes = _items(yarn.ask("nodes", states="RUNNING,UNHEALTHY"), "nodes", "node")
    live = [node for node in nodes if node["state"] == "RUNNING"]
    memory = [node["usedMemoryMB"] + node["availMemoryMB"] for node in live]
    safe = state["FSState"] != "Operational"
    return Status(
        own=site.own,
        version=yarn.ask("info")["clusterInfo"]["hadoopVersion"],
        nodes=len(live),
        datanodes=state["NumLiveDataNodes"],
        memory_mb=sum(memory),
        cores=sum(node["usedVirtualCores"] + node["availableVirtualCores"] for node in live),
        largest_container_mb=min(max(memory, default=0), int(site.get("yarn.scheduler.maximum-allocation-mb", "8192"))),
        hosts=sorted({node["nodeHostName"] for node in live}),
        hdfs=f"hdfs://{site.authority}",
        hdfs_web=namenode,
        yarn_web=yarn.url,
        safe_mode=(_bean(site, namenode, "NameNodeInfo").get("Safemode") or "It is in safe mode.") if safe else "",
        unhealthy=[" ".join(node["healthReport"].split()) for node in nodes if node["state"] == "UNHEALTHY"],
    )


def _active_namenode(site: Site) -> tuple[str, dict[str, Any]]:
    cause: Exception = MrlabError("none is active")
    for url in site.namenodes:
        try:
            is_active = _bean(site, url, "NameNodeStatus").get("State") == "active"
            if is_active and (state := _bean(site, url, "FSNamesystemState")):
                return url, state
        except requests.RequestException as error:
            cause = error
    raise Unreachable.at("the NameNode", site.namenodes, cause, site.remedy)


def _bean(site: Site, url: str, name: str) -> dict[str, Any]:
    beans = _call(site, "GET", f"{url}/jmx", {"qry": f"Hadoop:service=NameNode,name={name}"})["beans"]
    return beans[0] if beans else {}


def _call(site: Site, method: str, url: str, query: dict[str, str], body: Any = None) -> Any:
    with new_session() as session:
        session.headers["Accept"] = "application/json"  # YARN speaks XML too
        response = session.request(method, url, params=query | {"user.name": site.user}, json=body, timeout=TIMEOUT)
    if response.status_code == requests.codes.unauthorized:
        raise MrlabError(f"{urlsplit(url).netloc} asks for a login, such as Kerberos, which mrlab does not support")
    if reason := _refusal(response):
        raise MrlabError(f"{url} refused {site.user} ({reason}); check HADOOP_USER_NAME, or ask who runs the cluster")
    response.raise_for_status()
    return response.json()


def _refusal(response: requests.Response) -> str | None:
    """Why a server that is up said no. One that is still starting has other errors, which pass."""
    if response.status_code in (requests.codes.bad_request, requests.codes.not_found, requests.codes.forbidden):
        with suppress(ValueError, KeyError):
            return str(response.json()["RemoteException"]["message"]).partition("\n")[0]
    return response.reason if response.status_code == requests.codes.forbidden else None


def _items(answer: Any, outer: str, inner: str) -> list[dict[str, Any]]:
    """YARN writes an empty list as null, or as an empty object."""
    return (answer[outer] or {}).get(inner, [])
