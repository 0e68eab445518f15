"""Read a student's files, from a folder or from zips, within the limits. Nothing is ever unpacked to disk."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from retro_course.hand_in import limits
from retro_course.hand_in.limits import MB, Refused

JUNK = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git", ".venv", "venv"}
READ_IN_PIECES = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # other methods unpack everything at once
UTF8_FLAG = 0x800


class File(NamedTuple):
    path: str
    content: bytes
    order: float  # later is higher


@dataclass
class Upload:
    """A file that has not been read yet."""

    path: PurePosixPath
    size: int
    order: float
    read: Callable[[int], bytes]  # at most this many bytes

    @classmethod
    def of_file(cls, file: Path, path: PurePosixPath) -> "Upload":
        status = file.lstat()

        def read(limit: int) -> bytes:
            if not stat.S_ISREG(status.st_mode):
                raise Refused(f"{path} is a link or a device, not a file. It is not followed.")
            try:
                with open(file, "rb") as opened:
                    return opened.read(limit)
            except OSError as error:
                raise Refused(f"{path} cannot be read: {error.strerror}.") from error

        return cls(path, status.st_size, status.st_mtime, read)

    def inside(self, folders: int) -> "Upload":
        """The same file, as seen from this many folders further in."""
        return replace(self, path=PurePosixPath(*self.path.parts[folders:]))

    def may_hold_a_notebook(self) -> bool:
        return ".ipynb" in self.path.name.lower() or self.path.suffix.lower() == ".zip"


def is_junk(name: str) -> bool:
    return name in JUNK or name.startswith("._")


def folder_uploads(top: Path) -> list[Upload]:
    """It stops soon after the limit for a class."""
    uploads: list[Upload] = []
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if not is_junk(name))
        here = PurePosixPath(Path(folder).relative_to(top).as_posix())
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in sorted(files) + links:
            if not is_junk(name):
                uploads.append(Upload.of_file(Path(folder, name), here / name))
        if not files and not folders and here.parts:
            uploads.append(Upload(here / ".empty", 0, 0, lambda limit: b""))  # an empty folder is still a student
        if len(uploads) > limits.CLASS_FILES:
            break
    return uploads


def zip_uploads(archive: zipfile.ZipFile) -> list[Upload]:
    uploads = []
    for member in archive.infolist():
        # Dropping "..", and the root, keeps every name inside the folder that it is later written to.
        parts = [part for part in _name(member).replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if parts and not member.is_dir() and not any(map(is_junk, parts)):
            read = partial(_read_member, archive, member)
            uploads.append(Upload(PurePosixPath(*parts), member.file_size, _saved_at(member), read))
    return uploads


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write names in UTF-8 without the flag that says so, and zipfile then reads code page 437."""
    if member.flag_bits & UTF8_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _saved_at(member: zipfile.ZipInfo) -> float:
    """In seconds. A zip's date may be one that does not exist, such as day 0."""
    year, month, day, hour, minute, second = member.date_time
    first_of_the_month = datetime(year, min(12, month or 1), 1)
    return (first_of_the_month + timedelta(days=day - 1, hours=hour, minutes=minute, seconds=second)).timestamp()


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    if member.compress_type not in READ_IN_PIECES:
        raise Refused(f"{member.filename} is zipped in an unusual way. Zip it again with ordinary settings.")
    try:
        with archive.open(member) as opened:
            return opened.read(limit)
    except (zipfile.BadZipFile, RuntimeError, zlib.error, EOFError, OSError, ValueError) as error:
        raise Refused(f"{member.filename} cannot be unzipped: it is damaged, or has a password.") from error


def read_files(uploads: list[Upload]) -> list[File]:
    """Every file's content, with zips opened."""
    files = []
    count = 0
    size = 0
    batches = [(uploads, 0)]
    while batches:
        batch, depth = batches.pop()
        count += len(batch)
        size += sum(upload.size for upload in batch)
        if count > limits.SUBMISSION_FILES:
            raise Refused(f"It has more than {limits.SUBMISSION_FILES:,} files. Hand in only the lesson's folder.")
        if size > limits.SUBMISSION_BYTES:
            raise Refused(f"It is larger than {limits.SUBMISSION_BYTES // MB} MB once unzipped.")
        for upload in batch:
            if upload.path.suffix.lower() != ".zip":
                files.append(File(str(upload.path), upload.read(upload.size), upload.order))
                continue
            if depth > limits.ZIP_DEPTH:
                raise Refused(f"It has zips inside zips, more than {limits.ZIP_DEPTH} deep.")
            try:
                inside = zip_uploads(zipfile.ZipFile(io.BytesIO(upload.read(upload.size))))
            except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
                raise Refused(f"{upload.path} cannot be unzipped: it is damaged or cut short.") from error
            folder = upload.path.with_suffix("")
            batches.append(([replace(each, path=folder / each.path) for each in inside], depth + 1))
    return sorted(files)
