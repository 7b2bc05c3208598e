"""A server's disk: its log directory, and beside it the copies that record_fsync.c makes.

Both are on a tmpfs, which never uses an inode number twice.
"""

import base64
import re
import shutil
import uuid
from pathlib import Path

from ..scenario import Document


class Storage:
    def __init__(self, folder: Path, node_id: int, template: Path | None) -> None:
        """`template` is a formatted KRaft directory."""
        self.logs = folder / "logs"
        self.synced = folder / "synced"
        self._node_id = node_id
        self._template = template
        self.synced.mkdir(parents=True)
        self.wipe()

    def wipe(self) -> None:
        """Leaves what an operator puts on a new disk."""
        shutil.rmtree(self.logs, ignore_errors=True)
        self._prepare()
        self.flush()

    def _prepare(self) -> None:
        if self._template is None:
            self.logs.mkdir()
            return
        shutil.copytree(self._template, self.logs)
        directory_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        identity = self.logs / "meta.properties"
        text = re.sub(r"node\.id=.*", f"node.id={self._node_id}", identity.read_text())
        identity.write_text(re.sub(r"directory\.id=.*", f"directory.id={directory_id}", text))

    def flush(self) -> None:
        """Counts everything as synced. The server must not be writing meanwhile."""
        for path in (self.logs, *self.logs.rglob("*")):
            copy = self._copy_of(path.stat().st_ino)
            if path.is_dir():
                entries = [
                    f"{it.stat().st_ino} {'d' if it.is_dir() else 'f'} {it.name}\n" for it in path.iterdir()
                ]
                copy.write_text("".join(entries))
            else:
                shutil.copyfile(path, copy)

    def lose_unsynced(self) -> None:
        root = self.logs.stat().st_ino
        shutil.rmtree(self.logs)
        self._restore_directory(self.logs, root)
        self.flush()

    def damage(self, fields: Document) -> None:
        folder, name = self.logs / fields.get("partition", ""), fields.get("file", "log")
        path = folder / name if name.endswith("-checkpoint") else max(folder.glob(f"*.{name}"))
        data = bytearray(path.read_bytes())
        if "flip-byte" in fields:
            data[fields["flip-byte"]] ^= 1 << fields.get("bit", 0)
        path.write_bytes(data[: max(0, len(data) - fields.get("cut-bytes", 0))])

    def _restore_directory(self, directory: Path, inode: int) -> None:
        directory.mkdir()
        for line in self._synced_bytes(inode).decode().splitlines():
            child, kind, name = line.split(" ", 2)
            if kind == "d":
                self._restore_directory(directory / name, int(child))
            else:
                (directory / name).write_bytes(self._synced_bytes(int(child)))

    def _synced_bytes(self, inode: int) -> bytes:
        copy = self._copy_of(inode)
        return copy.read_bytes() if copy.exists() else b""

    def _copy_of(self, inode: int) -> Path:
        return self.synced / str(inode)


class ZooKeeperStorage(Storage):
    def _prepare(self) -> None:
        self.logs.mkdir()
        (self.logs / "myid").write_text(str(self._node_id))
