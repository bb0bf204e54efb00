import pytest

from functions.model.config import Config
from functions.workflow.fetcher import Fetcher
from tests.support.origin import Reply, article, redirect
from tests.support.sites import text


@pytest.fixture
async def obey(origin):
    origin.serve("/robots.txt", text("\ufeffUser-agent: *\nDisallow: /private\n\nUser-agent: other\nAllow: /"))
    async with Fetcher(Config(network={"robots": "always", "only_hosts": ["127.0.0.1"]})) as fetcher:
        yield lambda url, **fields: fetcher.fetch({"url": url, "llms_txt": False, **fields})


@pytest.mark.parametrize("fields", [{}, {"render_mode": "browser"}, {"user_agent": "other"}])
async def test_a_disallowed_url_is_not_asked_for(obey, origin, fields):
    assert (await obey(origin.serve("/private", article()), **fields)).error.code == "robots_disallowed"
    assert not origin.seen("/private")


async def test_every_hop_is_checked_against_one_reading(obey, origin):
    assert (await obey(origin.serve("/a", redirect("/private")))).error.code == "robots_disallowed"
    assert (await obey(origin.serve("/b", article()))).status == "ok"
    assert [seen.path for seen in origin.requests] == ["/robots.txt", "/a", "/b"]


async def test_only_what_was_fetched_under_the_rules_is_served_from_the_cache(obey, get, origin):
    private, public = origin.serve("/private", article()), origin.serve("/a", article())
    assert (await get(private)).status == (await obey(public)).status == "ok"
    assert (await obey(private)).error.code == "robots_disallowed"
    assert (await obey(public, cache_mode="only-if-cached")).diagnostics.cache_hit


@pytest.mark.parametrize("status, outcome", [(404, "ok"), (500, "error")])
async def test_a_missing_file_allows_all_and_a_failing_one_nothing(obey, other_origin, status, outcome):
    other_origin.serve("/robots.txt", Reply(status=status))
    assert (await obey(other_origin.serve("/a", article()))).status == outcome
