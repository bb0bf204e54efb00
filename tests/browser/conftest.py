"""The tests of a module share one browser, since starting it costs more than most of them."""

import pytest
import pytest_asyncio

from functions.browser.chromium import Chromium
from functions.model.config import BrowserConfig, Config
from functions.net.dns import system_resolver
from functions.workflow.fetcher import Fetcher
from tests.support.browser import require_chromium


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    require_chromium()
    browser = Chromium(BrowserConfig(), system_resolver)
    await browser.describe()
    yield browser
    await browser.close()


@pytest.fixture
def render(chromium, origin, monkeypatch):
    """`await render(url, **fields)`, with only `origin` allowed unless `only` says otherwise."""

    async def render(url, only=None, **fields):
        async with Fetcher(Config().with_hosts(only=only or [origin.host])) as fetcher:
            monkeypatch.setattr(fetcher.runtime, "browser", lambda: chromium)
            return await fetcher.fetch({"url": url, "render_mode": "browser", "llms_txt": False, **fields})

    return render
