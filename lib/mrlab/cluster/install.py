"""Finds Java, and fetches Hadoop's jars with Maven."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from mrlab.errors import MrlabError
from mrlab.machine import cache_folder

HADOOP_VERSION = "3.4.2"
JAVA_VERSIONS = range(17, 22)
ARTIFACTS = (
    "common",
    "hdfs",
    "hdfs-client",
    "streaming",
    "yarn-server-resourcemanager",
    "yarn-server-nodemanager",
    "yarn-server-timelineservice",
    "mapreduce-client-jobclient",
    "mapreduce-client-app",
    "mapreduce-client-shuffle",
)
GET_JAVA = "install Java 17 (`conda install -c conda-forge openjdk=17`) and point JAVA_HOME at it"


@dataclass(frozen=True)
class Installation:
    java_home: Path
    java_build: str
    folder: Path

    @property
    def java(self) -> Path:
        return self.java_home / "bin" / "java"

    @property
    def class_archive(self) -> Path:
        """Hadoop's classes, parsed ahead of time (class-data sharing). Only the Java that made it can use it."""
        key = hashlib.sha256(f"{self.java_home} {self.java_build} {self.folder}".encode()).hexdigest()[:12]
        return self.folder / f"classes-{key}.jsa"

    def archive_classes(self, class_lists: Iterable[Path], options: Iterable[str]) -> None:
        """Make the class archive from lists of the classes that real processes loaded."""
        lines = (line for file in class_lists for line in file.read_text(encoding="utf-8").split("\n")[:-1])
        # Each process numbered its classes for itself. Those with a source came from another class loader.
        classes = dict.fromkeys(line.split(" id: ")[0] for line in lines if " source: " not in line)
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            Path(work, "list").write_text("\n".join(classes) + "\n", encoding="utf-8")
            dump = ["-Xshare:dump", "-XX:SharedClassListFile=list", "-XX:SharedArchiveFile=archive"]
            command = [str(self.java), *options, *dump, "-cp", f"{self.folder}/lib/*"]
            if subprocess.run(command, cwd=work, capture_output=True).returncode != 0:
                Path(work, "archive").write_bytes(b"")  # this Java cannot: it ignores the file, and starts slower
            Path(work, "archive").replace(self.class_archive)


def install() -> Installation:
    """Check Java, and fetch Hadoop unless the cache has it."""
    java_home, java_build = find_java()
    folder = cache_folder() / f"hadoop-{HADOOP_VERSION}"
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            _fetch(folder, java_home)
    return Installation(java_home, java_build, folder)


def find_java() -> tuple[Path, str]:
    """The home and the build of the Java that JAVA_HOME names, or else of the one on the PATH."""
    named = os.environ.get("JAVA_HOME")
    java = shutil.which(f"{named}/bin/java" if named else "java")
    printed = ""
    if java:
        command = [java, "-XshowSettings:properties", "-version"]
        printed = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    properties = dict(re.findall(r"^ +(java\.[\w.]+) = (.*)$", printed, re.MULTILINE))
    if "java.home" not in properties:
        where = f"in JAVA_HOME ({named})" if named else "on the PATH"
        raise MrlabError(f"Hadoop needs Java, and there is none {where}; {GET_JAVA}")
    version = int(properties["java.specification.version"].removeprefix("1."))
    if version not in JAVA_VERSIONS:
        wanted = f"{JAVA_VERSIONS[0]} to {JAVA_VERSIONS[-1]}"
        raise MrlabError(f"{java} is Java {version}, and mrlab's Hadoop needs {wanted}; {GET_JAVA}")
    return Path(properties["java.home"]), properties["java.runtime.version"]


def _fetch(folder: Path, java_home: Path) -> None:
    maven = shutil.which("mvn")
    if not maven:
        raise MrlabError(
            "Maven fetches Hadoop on first use, and `mvn` is not on the PATH; "
            "install it (`conda install -c conda-forge maven`)"
        )
    print(f"Fetching Hadoop {HADOOP_VERSION} with Maven (100 MB, once)", file=sys.stderr)
    work = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    (work / "pom.xml").write_text(_pom(), encoding="utf-8")
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
    patience = ["-Daether.connector.requestTimeout=60000", "-Dmaven.wagon.rto=60000"]
    environment = os.environ | {"JAVA_HOME": str(java_home)}
    done = subprocess.run(
        [maven, "-B", *patience, *goal], cwd=work, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        reason = re.search(r"\[ERROR\] (.*)|$", done.stdout)
        cause = (reason and reason[1]) or " ".join(done.stderr.split())
        raise MrlabError(f"Maven could not fetch Hadoop: {cause[:400]}; check the network and ~/.m2/settings.xml")
    _keep_web_pages(work / "lib" / f"hadoop-hdfs-{HADOOP_VERSION}-tests.jar", work / "web")
    work.rename(folder)


def _keep_web_pages(tests_jar: Path, folder: Path) -> None:
    """HDFS does not start without its web pages, which Maven has only in the jar of its tests."""
    with zipfile.ZipFile(tests_jar) as jar:
        jar.extractall(folder, [name for name in jar.namelist() if name.startswith("webapps/")])
    tests_jar.unlink()


def _pom() -> str:
    wanted = [(name, "") for name in ARTIFACTS] + [("hdfs", "<classifier>tests</classifier>")]
    dependencies = "".join(
        f"<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-{name}</artifactId>"
        f"<version>{HADOOP_VERSION}</version>{classifier}</dependency>"
        for name, classifier in wanted
    )
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>mrlab</groupId><artifactId>hadoop</artifactId>"
        f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
    )
