"""Which Hadoop cluster is meant, and the addresses that its configuration files give."""

import getpass
import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from platformdirs import user_data_path

from mrlab.errors import MrlabError

SITE_FILES = ("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml")
NO_CLUSTER = "no Hadoop cluster is running; start one with `mrlab cluster up`, or name yours with HADOOP_CONF_DIR"

_VARIABLE = re.compile(r"\$\{(?:env\.(?P<env>\w+)(?::?-(?P<default>[^}]*))?|(?P<key>[^}$ ]+))\}")
_WHOM = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
_RIGHTS = {"r": 0o444, "w": 0o222, "x": 0o111}


def own_folder() -> Path:
    """Where mrlab's own cluster keeps its settings, logs and HDFS."""
    return Path(os.environ.get("MRLAB_CLUSTER_DIR") or user_data_path("mrlab") / "cluster").resolve()


def own_site() -> "Site":
    home = own_folder() / "hadoop"
    return Site(home, home / "etc" / "hadoop", own=True)


def find_site() -> "Site":
    """The cluster that HADOOP_HOME or HADOOP_CONF_DIR names, or else mrlab's own, running or not."""
    home, conf = os.environ.get("HADOOP_HOME"), os.environ.get("HADOOP_CONF_DIR")
    if not (home or conf):
        return own_site()
    command = shutil.which("hadoop")
    if not home and command:
        home = str(Path(command).resolve().parents[1])
    return Site(Path(home) if home else None, Path(conf or f"{home}/etc/hadoop").absolute(), own=False)


@dataclass(frozen=True)
class Site:
    """A Hadoop installation and its configuration. mrlab starts and resizes a cluster only if it is its `own`."""

    home: Path | None
    conf: Path
    own: bool

    @cached_property
    def properties(self) -> dict[str, str]:
        if not (self.conf / SITE_FILES[0]).is_file():
            remedy = "correct HADOOP_CONF_DIR and HADOOP_HOME, or unset both to use `mrlab cluster up`"
            raise MrlabError(NO_CLUSTER if self.own else f"{self.conf} holds no {SITE_FILES[0]}; {remedy}")
        files = [self.conf / name for name in SITE_FILES]
        return {name: value for file in files if file.is_file() for name, value in _read_properties(file).items()}

    def get(self, name: str, default: str = "") -> str:
        """A property, with its `${...}` references expanded as Hadoop does."""

        def expand(match: re.Match[str]) -> str:
            if match["env"]:
                return os.environ.get(match["env"]) or match["default"] or ""
            return self.properties.get(match["key"], match[0])

        value = self.properties.get(name, default)
        for _ in range(20):
            value = _VARIABLE.sub(expand, value)
        return value

    @property
    def user(self) -> str:
        return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()

    @property
    def folder_mode(self) -> int:
        """The permissions that the umask leaves to a new folder. It is octal, or lists them as in `u=rwx,g=rx,o=`."""
        umask = self.get("fs.permissions.umask-mode", "022")
        if re.fullmatch("[0-7]+", umask):
            return 0o777 & ~int(umask, 8)
        mode = 0
        for whom, rights in re.findall("([ugoa]*)[=+]([rwx]*)", umask):
            mode |= _bits(whom or "a", _WHOM) & _bits(rights, _RIGHTS)
        return mode

    @property
    def remedy(self) -> str | None:
        """For a master that does not answer."""
        return "start it with `mrlab cluster up`" if self.own else None

    @property
    def authority(self) -> str:
        """What stands between `hdfs://` and the path: a NameNode's address, or a name service."""
        default = self.get("fs.defaultFS") or self.get("fs.default.name", "file:///")
        if not default.startswith("hdfs://"):
            raise MrlabError(f"{self.conf}: fs.defaultFS is {default}; mrlab needs an hdfs:// file system")
        return urlsplit(default).netloc

    @property
    def namenodes(self) -> list[str]:
        """The web address of each NameNode."""
        self._refuse_kerberos()
        scheme, port = ("https", 9871) if self.get("dfs.http.policy") == "HTTPS_ONLY" else ("http", 9870)
        service = self.authority.partition(":")[0]
        suffixes = [f".{service}.{member}" for member in self._list(f"dfs.ha.namenodes.{service}")] or [f".{service}"]
        urls = []
        for suffix in suffixes:
            rpc = self.get(f"dfs.namenode.rpc-address{suffix}", service)
            web = self.get(f"dfs.namenode.{scheme}-address{suffix}") or self.get(f"dfs.namenode.{scheme}-address")
            urls.append(_web_address(scheme, web, rpc.rsplit(":", 1)[0], port))
        return urls

    @property
    def resourcemanagers(self) -> list[str]:
        """The web address of each ResourceManager."""
        self._refuse_kerberos()
        secure = self.get("yarn.http.policy") == "HTTPS_ONLY"
        scheme, key, port = ("https", "webapp.https.address", 8090) if secure else ("http", "webapp.address", 8088)
        members = self._list("yarn.resourcemanager.ha.rm-ids") if self._is("yarn.resourcemanager.ha.enabled") else []
        urls = []
        for suffix in [f".{member}" for member in members] or [""]:
            rpc = self.get(f"yarn.resourcemanager.address{suffix}", "0.0.0.0").rsplit(":", 1)[0]
            host = self.get(f"yarn.resourcemanager.hostname{suffix}", rpc).replace("0.0.0.0", "localhost")
            urls.append(_web_address(scheme, self.get(f"yarn.resourcemanager.{key}{suffix}"), host, port))
        return urls

    def _is(self, name: str) -> bool:
        return self.get(name).lower() == "true"

    def _list(self, name: str) -> list[str]:
        return self.get(name).replace(",", " ").split()

    def _refuse_kerberos(self) -> None:
        if self.get("hadoop.security.authentication").lower() == "kerberos":
            raise MrlabError(
                f"{self.conf}: the cluster uses Kerberos, which mrlab does not support; "
                "use a cluster with simple authentication, or --runner local"
            )


def _bits(letters: str, meanings: dict[str, int]) -> int:
    return sum(meanings[letter] for letter in set(letters))


def _web_address(scheme: str, address: str, host: str, port: int) -> str:
    """A server that listens on every interface is reached at the host of its RPC address."""
    named, _, named_port = address.partition(":")
    return f"{scheme}://{host if named in ('', '0.0.0.0') else named}:{named_port or port}"


def _read_properties(file: Path) -> dict[str, str]:
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, OSError) as error:
        raise MrlabError(f"{file}: cannot be read as Hadoop's settings ({error}); mend the file") from None
    properties = {}
    for element in root.iter():
        if element.tag == "property":
            name, value = (element.findtext(part, element.get(part, "")).strip() for part in ("name", "value"))
            if value:  # to Hadoop, an empty one leaves the default
                properties[name] = value
        elif element.tag.endswith("}include") and (included := file.parent / element.get("href", "")).is_file():
            properties |= _read_properties(included)
    return properties
