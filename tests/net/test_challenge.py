import pytest

from functions.net.challenge import block_signature

PROSE = "<p>" + "The ferry crosses the estuary twice an hour in summer. " * 60 + "</p>"


def page(body, title=""):
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>".encode()


@pytest.mark.parametrize("status", [200, 403, 503])
@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("<h1>Un instant…</h1><script>window._cf_chl_opt={cType:'managed'}</script>", "Cloudflare"),
        ("<h1>Sorry, you have been blocked</h1><p>Cloudflare Ray ID: 8a1</p>", "Cloudflare"),
        ("<h1>Access Denied</h1>You don't have permission to access it.<p>Reference&#32;&#35;18.2d</p>", "Akamai"),
        ('<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>', "DataDome"),
        ('<p>Gedrückt halten</p><div id="px-captcha"></div>', "PerimeterX"),
        ('<script src="/_Incapsula_Resource?SWJIYLWA=51"></script>', "Imperva"),
        ("<script>window.gokuProps={key:'a'}</script><div id=challenge-container></div>", "AWS WAF"),
        ('<h1>正在确认</h1><script id="anubis_challenge" type="application/json">{}</script>', "Anubis"),
        ("<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>", "human"),
        ("<p>Подтвердите, что вы не робот</p>", "human"),
        ("<p>ロボットではないことを確認してください</p>", "human"),
    ],
)
def test_challenge_pages_are_blocks_at_any_status(status, body, named):
    assert named in block_signature(status, {}, page(body))


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (999, {}, b""),
        (202, {"X-Amzn-Waf-Action": "challenge"}, b""),
        (403, {"CF-Mitigated": "challenge"}, b""),
        (403, {"X-DataDome": "protected"}, b"{}"),
        (429, {}, b"We have detected automated requests from your network."),
    ],
)
def test_status_and_headers_can_name_a_block(status, headers, body):
    assert block_signature(status, headers, body)


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (403, {"server": "cloudflare"}, page("<h1>403 Forbidden</h1>")),
        (403, {}, b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"),
        (429, {"retry-after": "5"}, b"Too many requests"),
        (503, {}, page("<h1>Down for maintenance</h1>")),
        (200, {"x-datadome": "protected", "content-security-policy": "challenges.cloudflare.com"}, page("Open.")),
        (200, {}, page('Open.<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>')),
        (200, {}, page('<div id=root></div><script src="/_Incapsula_Resource?SWJIYLWA=51"></script>')),
        (200, {}, page("<p>Look for <code>_cf_chl_opt</code> in the source.</p>")),
        (200, {}, page("<h1>Verify you are human</h1>" + PROSE, "Just a moment...")),
        (200, {}, page("<form><textarea></textarea>Please confirm you are not a robot</form>")),
        (200, {"content-type": "text/plain"}, b"<p>Verify you are human"),
    ],
)
def test_ordinary_pages_and_errors_are_not_blocks(status, headers, body):
    assert block_signature(status, headers, body) is None
