"""Writes files whole or not at all, so that a full disk or Ctrl-C leaves no part of one."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

lost_for_lack_of_room: list[str] = []
"""Says what `store` could not write. The run goes on without those files, and the command then fails."""


@contextlib.contextmanager
def _removed_on_failure(file: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with contextlib.suppress(OSError):
            file.unlink()
        raise


def create(file: Path, content: bytes) -> None:
    """Raises `FileExistsError` rather than replace a file."""
    new = file.open("xb")
    with _removed_on_failure(file), new:
        new.write(content)


def _is_replaceable(file: Path) -> bool:
    """A link, a device, a pipe or a file that is mounted on its own must be written where it is."""
    if not os.path.lexists(file):
        return True
    is_plain = file.is_file() and not file.is_symlink() and file.stat().st_dev == file.parent.stat().st_dev
    return is_plain and os.access(file.parent, os.W_OK)


def write_whole(file: Path, content: bytes) -> None:
    """Writes a draft and renames it, so that a reader sees either the old content or the new."""
    if not _is_replaceable(file):
        file.write_bytes(content)
        return
    draft = file.with_name(f"{file.name[:50]}.{os.getpid()}.tmp")
    with _removed_on_failure(draft):
        draft.write_bytes(content)
        with contextlib.suppress(OSError):
            shutil.copymode(file, draft)
        draft.replace(file)


def store(file: Path, text: str) -> None:
    """Writes a file of the toolkit's own, in a folder of one that Git is to ignore."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not (ignored := file.parent.parent / ".gitignore").exists():
            write_whole(ignored, b"*\n")
        write_whole(file, text.encode())
    except OSError as error:
        if error.errno in _NO_ROOM:
            lost_for_lack_of_room.append(f"cannot write to {file.parent}: {error.strerror}")
        raise


def path_from(folder: Path, path: Path) -> str:
    """The way from a folder to a path. Between two drives of Windows, that is the absolute path."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.absolute().as_posix()
