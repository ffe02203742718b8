"""Several hosts, as network namespaces that these tests make: the services of docker-compose.yml, and a stranger.

No image is built. Each service runs its command and environment with this machine's Python and Java.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from ipaddress import ip_network
from pathlib import Path

import psutil
import pytest

from conftest import require
from hadoop_cluster import eventually
from mrlab.cluster import install, roles

pytestmark = pytest.mark.hadoop
TESTS = Path(__file__).resolve().parent
STRANGER = "10.99.0.9"


class Hosts:
    """Machines on one switch, each with its own network, host name, processes and /srv."""

    def __init__(self, folder):
        self.folder, self.prefix = folder, f"mrlab{uuid.uuid4().hex[:6]}"
        self.namespaces, self.started = [], {}
        (folder / "hosts").write_text("127.0.0.1 localhost\n")
        self.switch = self._namespace("switch")
        self._ip(self.switch, "link add bridge0 up type bridge")

    def _namespace(self, name):
        subprocess.run(["ip", "netns", "add", namespace := f"{self.prefix}-{name}"], check=True)
        self.namespaces.append(namespace)
        return namespace

    def _ip(self, namespace, *commands):
        for command in commands:
            subprocess.run(["ip", "-n", namespace, *command.split()], check=True)

    def start(self, name, address, command, environment=None, volumes=None, folder="/srv"):
        namespace, port = self._namespace(name), f"port{len(self.namespaces)}"
        self._ip(self.switch, f"link add {port} up master bridge0 type veth peer name eth0 netns {namespace}")
        self._ip(namespace, f"addr add {address}/24 dev eth0", "link set eth0 up", "link set lo up")
        self._ip(namespace, "route add default dev eth0")
        with (self.folder / "hosts").open("a") as hosts:
            hosts.write(f"{address} {name}\n")
        script = [f"hostname {name}", "mount -t tmpfs none /srv", f"mount --bind {self.folder}/hosts /etc/hosts"]
        for target, source in (volumes or {}).items():
            source.mkdir(exist_ok=True)
            script += [f"mkdir -p {target}", f"mount --bind {source} {target}"]
        script += [f"cd {folder}", shlex.join(command)]
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        kept = {name: os.environ[name] for name in ("HOME", "JAVA_HOME", "XDG_CACHE_HOME") if name in os.environ}
        environment = {"PATH": path, "LANG": "C.UTF-8", **kept, **(environment or {})}
        apart = ["unshare", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
        with (self.folder / f"{name}.log").open("w") as log:
            command = ["ip", "netns", "exec", namespace, *apart, "sh", "-ec", "\n".join(script)]
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        self.started[name] = process, environment

    def run(self, name, *command):
        process, environment = self.started[name]
        assert process.poll() is None, (self.folder / f"{name}.log").read_text()
        first = eventually(psutil.Process(process.pid).children)[0]
        enter = ["nsenter", f"--target={first.pid}", "--mount", "--uts", "--net", "--pid", "--wd"]
        return subprocess.run([*enter, *command], env=environment, capture_output=True, text=True, timeout=300)

    def output(self, name, *command):
        done = self.run(name, *command)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def stop(self, name):
        process, _ = self.started.pop(name)
        roles.stop([psutil.Process(process.pid)], patience=0)
        process.wait()

    def close(self):
        for name in list(self.started):
            self.stop(name)
        for namespace in self.namespaces:
            subprocess.run(["ip", "netns", "delete", namespace], check=True)


@pytest.fixture
def hosts(tmp_path):
    tools = all(map(shutil.which, ("ip", "unshare", "nsenter", "java", "mvn")))
    require(tools and os.geteuid() == 0, "network namespaces need root, iproute2 and util-linux")
    install.install()  # the namespaces reach no registry
    made = Hosts(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="module")
def compose():
    require(shutil.which("docker-compose"), "docker-compose is missing")
    command = ["docker-compose", "--file", TESTS.parent / "docker-compose.yml", "config", "--format", "json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def test_services_share_an_image_have_health_checks_and_publish_on_loopback(compose):
    services = compose["services"].values()
    assert len({service["image"] for service in services}) == 1
    assert all(service["healthcheck"]["test"] for service in services)
    assert [port["host_ip"] for service in services for port in service.get("ports", [])] == ["127.0.0.1"] * 3
    assert not {"ports", "hostname", "container_name"} & compose["services"]["worker"].keys()  # each prevents --scale


# The NameNode sends a client to its own host's DataNode each time. This shuts that one's web port, and uses a file.
PAST_THE_OWN_DATANODE = """
import socket, subprocess, urllib.parse
from mrlab.formats.hdfs import connect
client = connect().client
client.put("/near", b"earlier")
own = urllib.parse.urlsplit(client._create("/probe").headers["location"])
assert socket.gethostbyname(own.hostname) == socket.gethostbyname(socket.gethostname())
for rule in ("add pref 2 lookup local", "del pref 0", f"add pref 1 ipproto tcp dport {own.port} prohibit"):
    subprocess.run(["ip", "rule", *rule.split()], check=True)
print(client.get("/near"))
client.put("/near", b"later")
print(client.get("/near"))
subprocess.run(["ip", "rule", "del", "pref", "1"], check=True)
"""


def test_a_job_runs_across_the_services_and_data_outlives_workers(compose, hosts, tmp_path):
    addresses = ip_network(compose["networks"]["hadoop"]["ipam"]["config"][0]["subnet"]).hosts()

    def start(kind, *names):
        service = compose["services"][kind]
        volumes = {
            v["target"]: tmp_path / (v["source"] if v["type"] == "volume" else "project")
            for v in service.get("volumes", [])
        }
        # The image runs as an ordinary user, and these namespaces as root.
        environment = service["environment"] | {
            "JUPYTER_CONFIG_DIR": str(tmp_path),
            "JUPYTER_RUNTIME_DIR": str(tmp_path),
        }
        (tmp_path / "jupyter_server_config.json").write_text('{"ServerApp": {"allow_root": true}}')
        for name in names:
            hosts.start(
                name, next(addresses), service["command"], environment, volumes, service.get("working_dir", "/srv")
            )
        for name in names:
            eventually(lambda name=name: hosts.run(name, *service["healthcheck"]["test"][1:]).returncode == 0)

    for master in ("namenode", "resourcemanager"):
        start(master, master)
    start("worker", "worker1", "worker2", "worker3")
    start("jupyter", "jupyter")
    eventually(
        lambda: (
            "3 live (DataNodes: 3) on worker1, worker2, worker3"
            in hosts.run("jupyter", "mrlab", "cluster", "status").stdout
        )
    )
    without_token = "import requests; print(requests.get('http://jupyter:8888/api/contents').status_code)"
    assert hosts.output("worker1", "python", "-c", without_token) == "403\n"

    (tmp_path / "project" / "words.txt").write_text("up up down\n" * 3000)
    options = ["--runner", "hadoop", "--cluster-size", "3", "--partitions", "3", "--split-size", "12000"]
    assert hosts.output("jupyter", "mrlab", "wordcount", "words.txt", *options) == "up\t6000\ndown\t3000\n"

    assert hosts.output("worker1", "python", "-c", PAST_THE_OWN_DATANODE) == "b'earlier'\nb'later'\n"

    hadoop = "/srv/mrlab/hadoop/bin/hadoop"
    hosts.output(
        "jupyter",
        hadoop,
        "fs",
        "-Ddfs.replication=1",
        "-Ddfs.blocksize=1m",
        "-put",
        install.install().folder / "lib" / "hadoop-hdfs-3.4.2.jar",
        "/kept",
    )
    for name in ("worker2", "worker3"):
        hosts.stop(name)
    eventually(lambda: len([path for path in (tmp_path / "blocks").glob("node-*") if path.is_dir()]) == 1)
    eventually(lambda: hosts.run("jupyter", hadoop, "fs", "-get", "/kept", "kept").returncode == 0)
    assert (tmp_path / "project" / "kept").read_bytes() == (
        install.install().folder / "lib" / "hadoop-hdfs-3.4.2.jar"
    ).read_bytes()


# Opens a Hadoop RPC connection to the protocol of a job's master, and prints the answer, if any.
KNOCK = r"""
import socket, sys
def field(number, data): return bytes([number << 3 | 2, len(data)]) + data
header = b"\x08\x02\x10\x00\x18\x05" + field(4, bytes(16))
context = field(2, field(1, b"root")) + field(3, b"org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB")
call = b"".join(bytes([len(part)]) + part for part in (header, context))
for port in sys.argv[2:]:
    try:
        with socket.create_connection((sys.argv[1], int(port)), timeout=2) as server:
            server.sendall(b"hrpc\x09\x00\x00" + len(call).to_bytes(4) + call)
            print(port, server.recv(4096))
    except OSError as error:
        print(port, type(error).__name__)
"""
LISTENING = "import psutil; print(*{c.laddr.port for c in psutil.net_connections() if c.status == 'LISTEN'})"
SLEEPER = """
from hadoop_jobs import echo
from mrlab.options import RunOptions
from mrlab.runners.context import open_context
echo(open_context(RunOptions(runner="hadoop", cluster_size=1)), "sleep", uber=True)
"""


def test_another_host_cannot_use_the_default_cluster(hosts):
    environment = {"MRLAB_CLUSTER_DIR": "/srv/cluster", "PYTHONPATH": str(TESTS)}
    hosts.start("laptop", "10.99.0.1", ["python", "-c", SLEEPER], environment)
    hosts.start("stranger", STRANGER, ["sleep", "600"])
    eventually(lambda: "--step-num=0 --mapper\n" in hosts.output("laptop", "ps", "-eww", "-o", "args"), seconds=240)
    ports = hosts.output("laptop", "python", "-c", LISTENING).split()
    answers = hosts.output("stranger", "python", "-c", KNOCK, "10.99.0.1", *ports).splitlines()
    reached = [answer for answer in answers if "ConnectionRefusedError" not in answer]
    assert {"8020", "8088", "9870"} <= set(ports)
    # Only the shuffle and the master's three ports listen beyond loopback. None of them serves the stranger.
    assert len(reached) == 4, reached
    assert sum(f"Host {STRANGER} is not authorized" in answer for answer in reached) == 2, reached
    assert sum("HTTP/1.1 400" in answer for answer in reached) == 2, reached
