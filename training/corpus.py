"""Reads labelled pages: `<set>-<n>.jsonl` or `.jsonl.xz` files in one folder, one page a line."""

import json
import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

Page = dict[str, Any]
SETS = ("wcxb", "trafilatura", "magichtml", "daniel")
TRAINING_SETS = SETS[:3]  # daniel is GPL-licensed, and our check on unseen languages


def read_pages(folder: Path, sets: Iterable[str] = SETS) -> Iterator[Page]:
    for name in sets:
        shards = sorted(folder.glob(f"{name}-*.jsonl*"))
        if not shards:
            raise SystemExit(f"no set named {name} in {folder}")
        for shard in shards:
            with lzma.open(shard) if shard.suffix == ".xz" else shard.open("rb") as lines:
                for line in lines:
                    yield {**json.loads(line), "set": name}


def fold_of(page: Page, folds: int) -> int:
    """All pages of a host share a fold, so that no model is scored on a site that it has seen."""
    host = urlsplit(page["url"] or "").hostname or str(page["id"])
    return crc32(host.removeprefix("www.").encode()) % folds
