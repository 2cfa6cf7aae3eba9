"""Where compiled code is kept between launches. Whatever cannot be read back whole is a cache miss."""

import functools
import hashlib
import os
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = 32
_ABANDONED_SECONDS = 3600  # after which a draft is taken to be that of a process that was killed

names_in_use: set[str] = set()  # of the compiled code that this process has read or written


@functools.cache
def sources_hash() -> str:
    """A hash of every source file of the engine, since compiled code may have taken a constant from any of them."""
    digest = hashlib.sha256(f"{sys.version_info[:2]}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def cache_folder() -> Path:
    """The folder for this version of the sources, wherever qboard is installed or started from."""
    root = os.environ.get("QBOARD_CACHE") or platformdirs.user_cache_dir("qboard", appauthor=False)
    return Path(root) / sources_hash()


def read(name: str) -> bytes | None:
    """What was written under this name, or None if it is missing, cut short or changed."""
    try:
        content = (cache_folder() / name).read_bytes()
    except OSError:
        return None
    payload = content[_CHECKSUM_BYTES:]
    if content[:_CHECKSUM_BYTES] != hashlib.sha256(payload).digest():
        return None
    return payload


def write(name: str, payload: bytes) -> None:
    """Keep the payload. A full or read-only disk costs a compilation at the next launch, and nothing now.

    The file appears whole or not at all, so any number of processes may write it, and any may be killed.
    """
    folder = cache_folder()
    draft = folder / f"{name}.{secrets.token_hex(4)}.tmp"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(folder / name)
    with suppress(OSError):
        draft.unlink()


def is_writable() -> bool:
    """Whether what is compiled now would be kept."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        (cache_folder() / "probe").write_bytes(b"written")
    except OSError:
        return False
    return True


def remove_abandoned_drafts() -> None:
    """Delete what processes were writing when they were killed."""
    for draft in cache_folder().glob("*.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
