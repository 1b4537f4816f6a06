"""Walk a photo folder: into the folders that it links to, and past bins and snapshots."""

import logging
import os
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

logger = logging.getLogger(__name__)

# What operating systems, file servers and photo editors keep beside the user's files.
_SYSTEM_FOLDER = re.compile(
    r"\..*|__MACOSX|Network Trash Folder|Temporary Items|Backups\.backupdb|lost\+found"
    r"|\$RECYCLE\.BIN|(?-i:RECYCLE[RD])|System Volume Information|DfsrPrivate|@GMT-\d.*"
    r"|[@#]recycle(?:\.bin)?|Recycle Bin|Network Recycle Bin(?: \d+)?|trashbox|files_trashbin"
    r"|[@#~]snapshots?|~snapsht|@Recently-Snapshot|@sharesnap|@sharebin|files_versions"
    r"|@eaDir|@__thumb|@Transcode|@tmp|.*\.lrdata",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Listing:
    """Paths are relative to the root. A folder's ends in a slash, and the root's is empty.

    `unreachable` folders may hold photos that cannot be seen just now. `linked` holds the real
    places of the folders that links lead to.
    """

    files: list[str] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)
    linked: list[Path] = field(default_factory=list)


def is_system_folder(name: str) -> bool:
    return bool(_SYSTEM_FOLDER.fullmatch(name))


def list_folder(root: Path) -> Listing:
    """Each real folder is listed once, under a path with as few links as it can have."""
    listing, seen = Listing(), set[Path]()
    waiting = deque([("", root, False)])
    while waiting:
        prefix, real, is_link = waiting.popleft()
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(real) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            _note_unreachable(listing, root, prefix, error.strerror or "it cannot be listed")
            continue
        if is_link:
            listing.linked.append(real)
            if not entries:
                _note_unreachable(listing, root, prefix, f"it leads to {real}, which is empty")
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            path = prefix + entry.name
            if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110
                listing.files.append(path)
                _note_unreachable(listing, root, f"{path}/", "it is a link that leads nowhere")
            elif not entry.is_dir():
                listing.files.append(path)
            elif is_system_folder(entry.name):
                continue
            elif not entry.is_symlink():
                waiting.appendleft((f"{path}/", real / entry.name, False))
            elif _leads_onward(root, real, target := Path(entry).resolve(), path):
                waiting.append((f"{path}/", target, True))
    listing.files.sort()
    return listing


def _leads_onward(root: Path, here: Path, target: Path, path: str) -> bool:
    """A link to a folder above would take in everything beside the photo folder too."""
    is_loop = root.is_relative_to(target) or here.is_relative_to(target)
    if is_loop:
        logger.warning("%s is passed over, since it is a link back up to %s.", root / path, target)
    return not is_loop


def _note_unreachable(listing: Listing, root: Path, prefix: str, reason: str) -> None:
    listing.unreachable.append(prefix)
    logger.warning("%s is passed over: %s.", root / prefix, reason.lower()[:1] + reason[1:])
