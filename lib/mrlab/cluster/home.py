"""The cluster's folder.

hdfs/     what HDFS holds: the only part that outlives a restart
hadoop/   a HADOOP_HOME, with bin/hadoop and etc/hadoop
run/      logs, and YARN's working files
"""

import hashlib
import re
import shlex
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from mrlab.cluster.install import HADOOP_VERSION, Installation
from mrlab.cluster.settings import JVM_OPTIONS, QUICK, WATCHFUL, Settings, framework

# Hadoop reads each setting from one file only. The first prefix that fits names it.
FILE_OF_PREFIX = {
    "dfs.": "hdfs-site",
    "mapreduce.": "mapred-site",
    "yarn.app.mapreduce.": "mapred-site",
    "yarn.scheduler.capacity.": "capacity-scheduler",
    "yarn.": "yarn-site",
    "security.": "hadoop-policy",
    "": "core-site",
}

LOG4J = """\
mrlab.log.level=INFO
log4j.rootLogger=${mrlab.log.level},console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
log4j.logger.org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy=ERROR
log4j.logger.org.apache.hadoop.hdfs.protocol.BlockStoragePolicy=ERROR
"""

HADOOP_COMMAND = """\
#!/bin/sh
case "$1" in
  jar) main=org.apache.hadoop.util.RunJar ;;
  fs) main=org.apache.hadoop.fs.FsShell ;;
  version) main=org.apache.hadoop.util.VersionInfo ;;
  fsck) main=org.apache.hadoop.hdfs.tools.DFSck ;;
  dfsadmin) main=org.apache.hadoop.hdfs.tools.DFSAdmin ;;
  *) echo "usage: hadoop jar|fs|version|fsck|dfsadmin ..." >&2; exit 2 ;;
esac
shift
conf={conf}
exec {java} $HADOOP_CLIENT_OPTS -cp {jars}:"${{HADOOP_CONF_DIR:-$conf}}" $main "$@"
"""


def mark(folder: Path) -> str:
    """An argument that every JVM of this folder's cluster carries, and no other."""
    return f"-Dmrlab.cluster={hashlib.sha256(bytes(folder)).hexdigest()[:16]}"


@dataclass(frozen=True)
class Home:
    """A folder that is ready to start roles from. Hadoop knows it as `alias`."""

    folder: Path
    alias: Path
    installation: Installation

    @classmethod
    def prepare(cls, folder: Path, installation: Installation, settings: Settings) -> "Home":
        for part in ("hadoop", "run"):
            shutil.rmtree(folder / part, ignore_errors=True)
        for part in ("hadoop/bin", "hadoop/etc/hadoop", "hadoop/share/hadoop/tools/lib", "run/logs", "run/tmp"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        home = cls(folder, _make_alias(folder), installation)
        (folder / "hadoop" / "dist").symlink_to(installation.folder)
        streaming = f"hadoop-streaming-{HADOOP_VERSION}.jar"
        shutil.copy(installation.folder / "lib" / streaming, folder / "hadoop/share/hadoop/tools/lib")
        task_jvm = " ".join([*home.jvm_options(home.alias), mark(folder), f"-cp '{home.jars}':$CLASSPATH"])
        home._write_settings(QUICK | WATCHFUL | framework(home.alias, task_jvm) | settings)
        home._write_command()
        return home

    @property
    def conf(self) -> Path:
        return self.alias / "hadoop" / "etc" / "hadoop"

    @property
    def jars(self) -> Path:
        """First on every class path, as the class archive demands."""
        return self.alias / "hadoop" / "dist" / "lib" / "*"

    def log(self, name: str) -> Path:
        return self.folder / "run" / "logs" / f"{name}.log"

    def jvm_options(self, folder: Path) -> list[str]:
        archive = folder / "hadoop" / "dist" / self.installation.class_archive.name
        opens = "--add-opens=java.base/java.lang=ALL-UNNAMED"
        return [*JVM_OPTIONS, opens, f"-XX:SharedArchiveFile={archive}", "-Xlog:disable"]

    def _write_settings(self, settings: Settings) -> None:
        files: dict[str, ElementTree.Element] = defaultdict(lambda: ElementTree.Element("configuration"))
        for name, value in sorted(settings.items()):
            file = next(file for prefix, file in FILE_OF_PREFIX.items() if name.startswith(prefix))
            entry = ElementTree.SubElement(files[file], "property")
            ElementTree.SubElement(entry, "name").text = name
            ElementTree.SubElement(entry, "value").text = str(value).lower() if isinstance(value, bool) else str(value)
        for file, root in files.items():
            ElementTree.indent(root)
            ElementTree.ElementTree(root).write(self.conf / f"{file}.xml", encoding="utf-8")
        (self.conf / "log4j.properties").write_text(LOG4J, encoding="utf-8")

    def _write_command(self) -> None:
        script = HADOOP_COMMAND.format(
            conf=shlex.quote(str(self.folder / "hadoop" / "etc" / "hadoop")),
            java=shlex.join([str(self.installation.java), *self.jvm_options(self.folder)]),
            jars=shlex.quote(f"{self.installation.folder}/lib/*"),
        )
        command = self.folder / "hadoop" / "bin" / "hadoop"
        command.write_text(script, encoding="utf-8")
        command.chmod(0o755)


def _make_alias(folder: Path) -> Path:
    """YARN writes paths unquoted into shell scripts, so a folder with an odd name is reached through a link."""
    if re.fullmatch(r"[\w./-]+", str(folder), re.ASCII):
        return folder
    alias = Path(tempfile.mkdtemp(prefix="mrlab-cluster-", dir="/tmp"), "home")
    alias.symlink_to(folder)
    (folder / "run" / "alias").symlink_to(alias.parent)
    return alias


def remove_alias(folder: Path) -> None:
    link = folder / "run" / "alias"
    if link.is_symlink():
        shutil.rmtree(link.readlink(), ignore_errors=True)
        link.unlink()
