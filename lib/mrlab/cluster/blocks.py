"""The files behind HDFS: their format, and how a node inherits the blocks of one that has gone."""

import shutil
from pathlib import Path

from mrlab.errors import MrlabError

FORMAT = "1"


def check_format(hdfs: Path) -> None:
    hdfs.mkdir(mode=0o700, exist_ok=True)
    stamp = hdfs / "mrlab-format"
    found = stamp.read_text(encoding="utf-8").strip() if stamp.exists() else ""
    if not found:
        stamp.write_text(FORMAT, encoding="utf-8")
    elif found != FORMAT:
        raise MrlabError(f"{hdfs} has format {found}, which a newer mrlab wrote; upgrade mrlab")


def node_folders(hdfs: Path) -> dict[int, Path]:
    return {int(folder.name.removeprefix("node-")): folder for folder in hdfs.glob("node-*") if folder.is_dir()}


def inherit(heir: Path, retired: Path) -> None:
    """Give a stopped DataNode every block of another, then remove that one. Safe to repeat after a crash."""
    if not any(heir.glob("current/BP-*/current/VERSION")):
        # The heir never joined the cluster, and so holds nothing.
        shutil.rmtree(heir, ignore_errors=True)
        retired.rename(heir)
        return
    # After a clean stop, a DataNode trusts this list of its blocks over its disk.
    for listing in heir.glob("current/BP-*/current/replicas"):
        listing.unlink()
    for checksums in retired.glob("current/BP-*/current/finalized/*/*/blk_*.meta"):
        _link_block(checksums, heir / checksums.parent.relative_to(retired))
    shutil.rmtree(retired)


def _link_block(checksums: Path, folder: Path) -> None:
    """A block is `blk_ID` and `blk_ID_GENERATION.meta`. Of two generations, the later is the valid one."""
    block = checksums.with_name(checksums.stem.rpartition("_")[0])
    held = list(folder.glob(f"{block.name}_*.meta"))
    if not block.exists() or any(_generation(other) >= _generation(checksums) for other in held):
        return
    folder.mkdir(parents=True, exist_ok=True)
    for stale in [*held, folder / block.name]:
        stale.unlink(missing_ok=True)
    for file in (block, checksums):
        (folder / file.name).hardlink_to(file)


def _generation(checksums: Path) -> int:
    return int(checksums.stem.rpartition("_")[2])
