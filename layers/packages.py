"""A layer of Python packages: Linux wheels, at the versions and hashes in uv.lock."""

import re
import shutil
import struct
from functools import cache
from pathlib import Path

from layers.catalog import AWS_SERVICES, BUILD, BUILDS_ON, PACKAGES, PYTHON
from layers.tools import precompile, uv

FOR_LAMBDA = ("--python-platform", "x86_64-manylinux_2_28", "--python-version", PYTHON, "--only-binary", ":all:")
_UNUSED = (
    *("bin", ".lock", "**/*.pyi", "**/*.pyx", "**/*.h", "**/*.cpp", "**/*.d.ts", "numpy/**/tests"),
    *("aws_lambda_powertools/event_handler", "playwright/sync_api", "playwright/driver/package/lib/vite"),
)
_WITH_SYMBOLS = ("playwright/driver/node", "_brotli.*.so", "ada_url/*.so")  # the render function has no room for them


def requirements(layer: str) -> str:
    names = _closure(layer).difference(*map(_closure, BUILDS_ON[layer]))
    entries = {entry: entry.partition("==")[0] for entry in re.split(r"\n(?=\S)", locked().read_text())}
    if unlocked := names - set(entries.values()):
        raise SystemExit(f"The {layer} layer needs {', '.join(sorted(unlocked))}, which uv.lock does not have.")
    return "\n".join(entry for entry, name in entries.items() if name in names)


def install(wanted: str, folder: Path) -> None:
    target = folder / "python"
    options = ("--no-deps", "--require-hashes", "--link-mode", "copy", "--target", target)
    uv("pip", "install", *FOR_LAMBDA, *options, "--requirements", "-", feed=wanted)
    services = [each for each in target.glob("botocore/data/*") if each.is_dir() and each.name not in AWS_SERVICES]
    for path in [*services, *_matches(target, _UNUSED)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for binary in _matches(target, _WITH_SYMBOLS):
        _strip(binary)
    precompile(target, "/opt/python")


@cache
def locked() -> Path:
    """uv.lock as a requirements file."""
    file = BUILD.parent / "locked.txt"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(uv("export", "--frozen", "--all-extras", "--no-emit-project", "--no-annotate", "--no-header"))
    return file


@cache
def _closure(layer: str) -> set[str]:
    options = ("--constraints", locked(), "--no-annotate", "--no-header")
    pins = uv("pip", "compile", *FOR_LAMBDA, *options, "-", feed="\n".join(PACKAGES[layer]))
    return {line.partition("==")[0] for line in pins.splitlines()}


def _matches(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _strip(binary: Path) -> None:
    """Cuts an ELF file after its last segment, which drops its symbols. macOS has no `strip` that reads ELF."""
    with binary.open("r+b") as file:
        table, size, count = struct.unpack("<32xQ14xHH", file.read(58))
        file.seek(table)
        segments = [struct.unpack_from("<8xQ16xQ", file.read(size)) for _ in range(count)]
        file.truncate(max(offset + length for offset, length in segments))
        for field, width in ((40, 8), (60, 4)):  # the section table's offset; its length and its names' index
            file.seek(field)
            file.write(bytes(width))
