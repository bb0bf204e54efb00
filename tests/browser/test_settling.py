import pytest

from functions.browser.settling import Sample, Settling, Work


def settles_at(page):
    """`page(t)` gives the fields in which a sample differs from that of a finished article."""
    settling = Settling()
    finished = {"parsed": True, "chars": 2000, "wording": 1, "placeholder": False, "work": {}}
    return next(
        tick / 20 for tick in range(600) if settling.is_settled(Sample(**finished | page(tick / 20)), 1 + tick / 20)
    )


@pytest.mark.parametrize(
    ("page", "earliest", "latest"),
    [
        pytest.param(lambda t: {}, 0, 0.2, id="finished"),
        pytest.param(lambda t: {"parsed": t > 6}, 6, 6.3, id="slow document"),
        pytest.param(lambda t: {"work": {1: Work("/api")}} if t < 2 else {"wording": 2}, 2, 2.2, id="late request"),
        pytest.param(lambda t: {"work": {1: Work("/events")}}, 3, 3.1, id="request that never ends"),
        pytest.param(lambda t: {"work": {int(t * 10): Work("/poll")}}, 0, 0.5, id="poll"),
        pytest.param(lambda t: {"work": {1: Work("session", 60)}}, 0, 0.2, id="long timer"),
        pytest.param(
            lambda t: {"chars": 8, "placeholder": True, "work": {int(t): Work("/job")}} if t < 7 else {"wording": 2},
            7,
            7.2,
            id="poll behind a spinner",
        ),
        pytest.param(lambda t: {"wording": int(t * 20)}, 8, 8.1, id="live feed"),
        pytest.param(lambda t: {"wording": int(t * 20) % 3}, 0, 0.5, id="carousel"),
    ],
)
def test_a_page_is_read_once_its_content_has_come(page, earliest, latest):
    assert earliest <= settles_at(page) <= latest
