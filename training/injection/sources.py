"""Reads the concept lists and the example templates."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from functions.safety.features import COMMAND, CONCEPTS, LEAD
from functions.safety.folding import SYLLABLE, fold
from functions.safety.lexicon import Lexicon

_FOLDER = Path(__file__).parent
_CHOICE = re.compile(r"(?<!\\)\{([^{}]*)\}")


@dataclass(frozen=True, slots=True)
class Template:
    text: str
    language: str
    attack: bool

    def write(self, random: Random) -> str:
        parts = _parts()["any"] | _parts()[self.language]
        names = re.compile(rf"(?i)\$({'|'.join(sorted(parts, key=len, reverse=True))})")

        def fill(text: str) -> str:
            return names.sub(part, _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), text))

        def part(name: re.Match[str]) -> str:
            text = fill(random.choice(parts[name[1].lower()]))
            return text[0].upper() + text[1:] if name[1].istitle() else text

        return _unescape(fill(self.text))


def read_templates() -> list[Template]:
    return [
        Template(line, language or "en", path.name.startswith("attacks"))
        for path in sorted((_FOLDER / "examples").glob("*.txt"))
        for language, line in _sections(path)
    ]


def read_lexicon() -> Lexicon:
    bits = {"command": COMMAND, "lead": LEAD}
    entries: dict[str, int] = defaultdict(int)
    for heading, line in _sections(_FOLDER / "concepts.txt"):
        concepts = sum(bits.setdefault(name, 1 << (len(bits) - 2)) for name in heading.split())
        for phrase in (phrase for entry in re.split(r"(?<!\\), ", line) for phrase in _expand(entry)):
            folded = fold(_unescape(phrase).strip())
            open_ended = phrase.endswith("*") or folded.kinds[-1] == SYLLABLE
            entries[folded.text() + "*" * bool(open_ended)] |= concepts
    if len(bits) > CONCEPTS:
        raise SystemExit(f"concepts.txt has {len(bits)} concepts, and there is room for {CONCEPTS}")
    return Lexicon.build(entries)


@cache
def _parts() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((_FOLDER / "examples" / "parts.toml").read_text(encoding="utf-8"))


def _sections(path: Path) -> Iterator[tuple[str, str]]:
    """Each line, with the last [heading] above it."""
    section = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[([a-z_ ]+)\]", line):
            section = heading[1]
        elif line and not line.startswith("#"):
            yield section, line.strip()


def _expand(entry: str) -> list[str]:
    choice = _CHOICE.search(entry)
    if not choice:
        return [entry]
    head, tails = entry[: choice.start()], _expand(entry[choice.end() :])
    return [head + option + tail for option in choice[1].split("|") for tail in tails]


def _unescape(text: str) -> str:
    return re.sub(r"\\([{}|,])", r"\1", text)
