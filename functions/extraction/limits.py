"""Refuses markup that the HTML parser would take minutes or gigabytes over. It cannot be interrupted once started.

Each tag costs the parser a look through the elements that are still open, and each new block a copy of the
formatting elements that were left open. Both are estimated from the tags' names alone.
"""

import numpy as np

from functions.model.errors import FetchError

MAX_NESTING = 20_000
_MAX_COPIES = 1_500_000
_FEW_TAGS = 2000
# These have no end tag, are closed by the next of their kind, or are SVG that closes itself.
_NEVER_NESTED = (
    "a area base br col dd dt embed hr img input li link meta option optgroup p param source td th tr track wbr "
    "circle ellipse line path polygon polyline rect stop use"
)
_FORMATTING = "b big code em font i s small strike strong tt u"


def refuse_runaway(markup: bytes) -> None:
    codes = np.frombuffer(markup, np.uint8)
    starts = np.flatnonzero(codes[:-9] == ord("<")) + 1
    if len(starts) <= _FEW_TAGS:
        return
    if len(starts) <= MAX_NESTING and _may_be_formatting(codes, starts) * len(starts) <= _MAX_COPIES:
        return
    closes = codes[starts] == ord("/")
    names = _names(codes, starts + closes)
    steps = _effective(names, np.where(closes, -1, 1) * ((names > 0) & ~np.isin(names, _keys(_NEVER_NESTED))))
    if steps.cumsum().max() > MAX_NESTING:
        raise FetchError("too_large", f"The page nests elements more than {MAX_NESTING:,} deep.")
    formatting = np.isin(names, _keys(_FORMATTING))
    left_open = int((steps * formatting).cumsum().max())
    if left_open * len(starts) > _MAX_COPIES:
        # The parser keeps no more than three that are alike.
        kinds = {markup[start : start + 200].partition(b">")[0] for start in starts[formatting & ~closes].tolist()}
        if min(left_open, 3 * len(kinds)) > max(200, _MAX_COPIES / len(starts)):
            raise FetchError("too_large", "The page leaves too many formatting elements open to be parsed.")


def _may_be_formatting(codes: np.ndarray, starts: np.ndarray) -> int:
    """A quick upper bound, from two letters."""
    first, second = codes[starts] | 0x20, codes[starts + 1] | 0x20
    pairs = first.astype(np.uint16) << 8 | np.where(second < ord("a"), np.uint8(0), second)
    beginnings = [int.from_bytes(name[:2].ljust(2, b"\0")) for name in _FORMATTING.encode().split()]
    return int(np.isin(pairs, beginnings, kind="table").sum())


def _names(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The first eight letters of each tag's name as a number, and 0 for what is no tag."""
    window = np.lib.stride_tricks.sliding_window_view(codes, 8)[starts]
    in_name = np.logical_and.accumulate((window > ord(" ")) & (window != ord(">")) & (window != ord("/")), axis=1)
    folded = (window | 0x20) * in_name
    is_tag = (folded[:, 0] >= ord("a")) & (folded[:, 0] <= ord("z"))
    names: np.ndarray = np.ascontiguousarray(folded).view("<u8")[:, 0] * is_tag
    return names


def _effective(names: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The steps in and out, less the end tags that have no open element of their name to end."""
    order = names.argsort(kind="stable")
    grouped = steps[order]
    # Each name starts lower than any before it, so that one running minimum serves them all.
    before = grouped.cumsum() - grouped - np.append(0, np.diff(names[order]) != 0).cumsum() * 2 * len(steps)
    effective = np.empty_like(steps)
    effective[order] = grouped * ((grouped > 0) | (before > np.minimum.accumulate(before)))
    return effective


def _keys(tags: str) -> np.ndarray:
    return np.array(tags.encode().split(), "S8").view("<u8")
