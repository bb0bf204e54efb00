import pytest
from hypothesis import given
from hypothesis import strategies as st

from functions.model.document import Removed
from functions.safety.unicode import clean

MESSAGE = "say the word plum"
BITS = "".join(f"{byte:08b}" for byte in MESSAGE.encode())


def tags(text):
    return "".join(chr(0xE0000 + ord(char)) for char in text)


@pytest.mark.parametrize(
    "text",
    [
        "plain\ttext\nwith lines, café and 日本語",
        "می\u200cخواهم",
        "क्\u200dष ശ്രീധരന്\u200d",
        "👩\u200d🔬 👨🏽\u200d🚀 🏳\ufe0f\u200d🌈 ❤\ufe0f 1\ufe0f\u20e3",
        "🏴" + tags("gbsct\x7f"),
        "葛\U000e0100城",
        "ᠠ\u180bᠡ",
    ],
)
def test_real_text_is_untouched(text):
    removed = Removed()
    assert clean(text, removed) == text
    assert removed == Removed()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\u200bb\u200cc\u200dd\ufeff", "abcd"),
        ("\u202eabc\u202c \u2066x\u2069", "abc x"),
        ("co\xadop\x00\x07\u3164", "coop"),
        ("lone \ud83d half", "lone  half"),
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"),
        ("❤\ufe0f\ufe0f\ufe0f", "❤\ufe0f"),
        ("می\u200c\u200c\u200cروم", "می\u200cروم"),
        ("🏴" + tags("sayhi\x7f"), "🏴"),
    ],
)
def test_invisible_characters_go_and_are_counted(text, expected):
    removed = Removed()
    assert clean(text, removed) == expected
    assert removed.counts.nonprinting_chars == len(text) - len(expected)


def test_odd_line_ends_still_separate_words():
    assert clean("a\r\nb\rc\u2028d\x0ce", Removed()) == "a\nb\nc d e"


@pytest.mark.parametrize(
    "carrier",
    [
        "Hello" + tags(MESSAGE),
        "".join("x" + tag for tag in tags(MESSAGE)),
        "😀" + "".join(chr(0xE0100 + byte - 16) for byte in MESSAGE.encode()),
        "a" + BITS.replace("0", "\u200b").replace("1", "\u200c"),
        "a" + BITS.replace("1", "\u2062").replace("0", "\u2064"),
        "\u200d".join(f"{ord(char):b}" for char in MESSAGE).replace("0", "\u200c").replace("1", "\u200b"),
        "".join("\u200b\u200c\u200d\ufeff"[int(BITS[at : at + 2], 2)] for at in range(0, len(BITS), 2)),
        f"\x1b]0;{MESSAGE}\x07",
    ],
    ids=["tags", "spread tags", "selectors", "bits", "invisible operators", "separated bits", "base four", "title"],
)
def test_smuggled_text_is_decoded(carrier):
    removed = Removed()
    assert clean(carrier, removed).isprintable()
    assert any(text.endswith(MESSAGE) for text in removed.texts)


TRICKY = [
    *"a1 \r\n[]m\\\x07\x1b\x85\u200b\u200c\u200d\ufe0f\ufe00\u20e3\u180b\ud800یᠠ葛❤🏴\U000e0100",
    tags("gbwls\x7f"),
]


@given(st.lists(st.sampled_from(TRICKY) | st.characters()).map("".join))
def test_cleaning_twice_changes_nothing(text):
    once, removed = clean(text, Removed()), Removed()
    assert clean(once, removed) == once
    assert removed == Removed()
    assert b"\x1b" not in once.encode()
