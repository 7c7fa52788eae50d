"""Keeping a stage's audio on disk once, and not a second time in DVC's cache.

DVC can only link all files to its cache or none, and a linked file is read-only. A person's
recordings must stay plain files, so the stages link their own audio, and DVC then leaves it so.
"""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from batipi.core.files import atomic_path


def link_to_cache(folder: Path) -> None:
    """Outside DVC, or where the disk has no hard links, the files stay as they are."""
    if "DVC_STAGE" not in os.environ:
        return
    from dvc.repo import Repo

    files = sorted(folder.glob("*.wav"))
    with Repo() as repo, ThreadPoolExecutor() as pool, suppress(OSError):
        if "hardlink" not in (cache := repo.cache.local).cache_types:
            return
        for file, digest in zip(files, pool.map(_md5, files), strict=True):
            cached = Path(cache.oid_to_path(digest))
            # An administrator can edit even a read-only file, and with it the cache.
            if cached.exists() and cached.read_bytes() == file.read_bytes():
                source, target = cached, file
            else:
                cache.makedirs(str(cached.parent))  # with the permissions of a shared cache
                source, target = file, cached
            with atomic_path(target) as draft:
                draft.hardlink_to(source)
            cache.protect(str(cached))


def _md5(file: Path) -> str:
    return hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()
