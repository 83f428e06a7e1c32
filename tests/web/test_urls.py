import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import UsageError
from crawler.web.addresses import is_public
from crawler.web.scope import Scope, url_pattern
from crawler.web.traps import is_endless_path
from crawler.web.urls import canonical, fingerprint, host_of, is_web, origin_of, resolve, target_of

BASE = "http://example.com/a/b.html?x=1"
PIECES = ["/", "..", "a", "B", "%2f", "%7E", "%41", "é", " ", "?", "&", "=", "#", ";", ":", "@", "//h", "[", "\\"]
hrefs = st.lists(st.sampled_from([*PIECES, "utm_source=x", "https:"]), max_size=10).map("".join) | st.text(max_size=20)


@given(hrefs)
def test_a_resolved_url_is_stable_and_splits_cleanly(href):
    url = resolve(BASE, href)
    if url and is_web(url):
        assert resolve(BASE, url) == url
        assert "#" not in url and url.isascii()
        assert origin_of(url) + target_of(url) == url
        assert origin_of(url).split("//")[1].startswith(host_of(url))
        assert canonical(canonical(url)) == canonical(url)


@given(st.from_regex(r"[a-z]{1,8}(/[a-z]{1,8}){0,3}", fullmatch=True))
def test_noise_does_not_change_a_fingerprint_but_case_does(path):
    url = f"http://example.com/{path}"
    for noisy in ("?utm_source=a&gclid=1", ";jsessionid=AB12", "?PHPSESSID=1", "?sid=" + "ab12" * 8, "?"):
        assert fingerprint(url + noisy) == fingerprint(url)
    assert fingerprint(f"http://example.com/{path.upper()}") != fingerprint(url)
    assert fingerprint(url + "?sid=42") != fingerprint(url)


def test_escapes_are_compared_by_meaning():
    assert canonical("http://h/%7euser/%c3%a9") == canonical(resolve("http://h/", "/~user/é"))
    assert canonical("http://h/a%2Fb") != canonical("http://h/a/b")


def test_hosts_are_normalised_and_lose_their_logins():
    assert resolve(BASE, "HTTP://user:pw@Bücher.EXAMPLE:80/x@y") == "http://xn--bcher-kva.example/x@y"
    assert resolve(BASE, "http://b%C3%BCcher.example/") == "http://xn--bcher-kva.example/"
    assert host_of(resolve(BASE, "http://0x7f.1/")) == "127.0.0.1"
    assert host_of(resolve(BASE, "http://[::1]:80/")) == "[::1]"


@pytest.mark.parametrize(
    "address",
    """127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 ::1 ::
    fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::""".split(),  # noqa: SIM905
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1111", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("reach", "inside", "outside"),
    [
        ("dir", "http://www.example.co.uk/docs/a/b", "https://www.example.co.uk/docs2/"),
        ("host", "http://www.example.co.uk/x", "https://example.co.uk/"),
        ("site", "https://shop.example.co.uk/", "https://other.co.uk/"),
        ("web", "https://other.org/", "mailto:a@example.co.uk"),
    ],
)
def test_scope(reach, inside, outside):
    scope = Scope(reach, ["https://www.example.co.uk/docs/index.html"], (), ())
    assert scope.refusal(inside) is None
    assert scope.refusal(outside)


def test_tenants_of_a_shared_host_are_different_sites():
    assert Scope("site", ["https://ann.github.io/"], (), ()).refusal("https://bob.github.io/") == "out-of-scope"


def test_patterns():
    scope = Scope("web", ["http://h/"], ["/docs/", "re:/v\\d+/", "/é/"], ["*.old$"])
    assert [scope.refusal(f"http://h{path}") for path in ("/docs/a", "/v2/", "/%C3%A9/")] == [None] * 3
    assert [scope.refusal(f"http://h{path}") for path in ("/blog/", "/docs/a.old")] == ["excluded"] * 2
    with pytest.raises(UsageError, match="re:"):
        url_pattern(r"\.pdf$")


def test_repeating_paths():
    assert is_endless_path("http://h/x/a/b/a/b/a/b/a/b/page")
    assert not is_endless_path("http://h/api/v1/1/1/1/1/docs/docs/page")
