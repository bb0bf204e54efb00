"""A short run of each fuzz target, with the same inputs every time."""

import random

import pytest

from functions import convert
from tests.fuzz.targets import TARGETS, URL
from tests.support.gfm import live_markup


def mutated(target, rng):
    data = bytearray(rng.choice(target.seeds).encode())
    for _ in range(rng.randint(1, 8)):
        at = rng.randint(0, len(data))
        piece = rng.choice(target.words).encode() if rng.random() < 0.9 else rng.randbytes(rng.randint(0, 2))
        data[at : at + rng.choice((0, 0, 1, 5))] = piece
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_mangled_input_is_handled(name):
    target, rng = TARGETS[name], random.Random(name)
    for _ in range(100):
        target.check(mutated(target, rng))


@pytest.mark.parametrize("url", [URL, None])
@pytest.mark.parametrize("markdown", ["`a\n<script b`", "> `a\n> <script b`", "[a](\n<script>x)"])
def test_a_tag_at_the_start_of_a_line_inside_a_span_stays_text(markdown, url):
    written = convert(markdown, url=url, content_type="text/markdown").markdown
    assert "script" in written and not [found for found in live_markup(written) if "<" in found]
