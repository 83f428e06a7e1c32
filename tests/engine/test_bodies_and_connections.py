import gzip
import socket
import threading
import time
from base64 import b64encode

import brotli
import pytest
import trustme
from urllib3 import response as urllib3_response

from tests.support.processes import free_port
from tests.support.site import Reply, in_turn, page, redirect


@pytest.mark.parametrize(
    ("coding", "compress"),
    [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", urllib3_response.zstd.compress)],
)
def test_compressed_bodies(serve, hunt, coding, compress):
    site = serve({"/": Reply(compress(b"<p>needle"), headers={"Content-Encoding": coding})})
    assert hunt("needle", site).found == ["/"]
    assert coding in site.log[-1].headers["Accept-Encoding"]


def truncated(request):
    request.begin(headers={"Content-Type": "text/html", "Content-Length": 999})
    request.wfile.write(b"<p>needle")


def dripping(request):
    request.begin()
    for _ in range(200):
        request.wfile.write(b"needle ")
        time.sleep(0.05)


def dripping_headers(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    for _ in range(200):
        request.wfile.write(b"x")
        time.sleep(0.05)


def endless(request):
    request.begin()
    for _ in range(10_000):
        request.wfile.write(b"needle " * 10_000)


def test_bad_bodies_each_get_their_outcome_and_the_job_goes_on(serve, hunt):
    bad = {
        "/truncated": (truncated, "truncated", 3),
        "/dripping": (dripping, "timed-out", 3),
        "/dripping-headers": (dripping_headers, "timed-out", 3),
        "/dropped": (lambda request: None, "connection-failed", 3),
        "/broken": (Reply(status=500), "server-error", 3),
        "/endless": (endless, "too-large", 1),
        "/bomb": (
            Reply(gzip.compress(b"needle " * 20_000_000, 1), headers={"Content-Encoding": "gzip"}),
            "too-large",
            1,
        ),
        "/garbled": (Reply(b"needle", headers={"Content-Encoding": "gzip"}), "unreadable", 1),
        "/nested": ("<div>" * 3000 + "needle", "too-nested", 1),
        "/fake.pdf": (Reply(b"needle", type="application/pdf"), "unreadable", 1),
        "/cut-in-a-tag": (Reply(b"<meta", type="text/html"), "unreadable", 1),
        "/gone": (Reply("needle", status=410), "not-found", 1),
        "/denied": (Reply("needle", status=403), "forbidden", 1),
    }
    site = serve(
        {path: route for path, (route, _, _) in bad.items()} | {"/": page("", *bad, "ok"), "/ok": page("needle")}
    )
    result = hunt("needle", site, timeout=1, max_size="1MB", per_host=8)
    assert result.found == ["/ok"]
    assert {path: (result.outcomes[path], site.paths.count(path)) for path in bad} == {
        path: (outcome, tries) for path, (_, outcome, tries) in bad.items()
    }


def test_a_passing_error_is_retried(serve, hunt):
    assert hunt("needle", serve({"/": in_turn(Reply(status=502), page("needle"))})).found == ["/"]


def test_a_runaway_regex_costs_one_page(serve, hunt):
    site = serve({"/": page("a" * 200 + "!", "b"), "/b": page("aaa")})
    result = hunt("/(a|aa)+$/", site)
    assert (result.outcomes["/"], result.found) == ("regex-timed-out", ["/b"])


def test_what_cannot_be_read_is_not_downloaded(serve, hunt):
    hung_up = threading.Event()

    def film(request):
        request.begin(headers={"Content-Type": "video/mp4"})
        try:
            for _ in range(300):
                request.wfile.write(bytes(65_536))
        except OSError:
            hung_up.set()

    site = serve({"/": page("", "a.zip", "b.PNG", "film"), "/film": film})
    result = hunt("needle", site)
    assert site.paths == ["/", "/film"]
    assert (result.outcomes["/film"], result.status.skipped) == ("unwanted-content", {"unwanted-type": 2})
    assert hung_up.wait(5)


def test_tls_is_verified(serve, hunt, authority):
    def secured(issuer, name, address):
        return serve({"/": page("needle")}, address=address, certificate=issuer.issue_cert(name))

    assert hunt("needle", secured(authority, "127.0.9.1", "127.0.9.1")).found == ["/"]
    for site in (secured(trustme.CA(), "127.0.9.2", "127.0.9.2"), secured(authority, "other.test", "127.0.9.3")):
        assert "tls-failed" in hunt("needle", site).failure
        assert not site.log


def test_a_seed_where_nothing_listens_fails_with_the_cause(hunt):
    assert "connection-failed" in hunt("needle", f"127.0.9.4:{free_port()}").failure


def test_logins_go_only_to_the_seeds_origin_and_into_no_log(serve, hunt, cluster, client):
    site = serve()
    other_port = serve({"/x": page("needle")}, address=site.address)
    site.routes |= {"/": page("", "go"), "/go": redirect(other_port.url + "x")}
    logins = {"headers": {"X-Key": "hush1"}, "cookies": {"id": "hush2"}, "auth": "ann:hush3"}
    result = hunt("needle", site, scope="web", **logins)
    sent = site.log[-1].headers
    assert (sent["X-Key"], sent["Cookie"]) == ("hush1", "id=hush2")
    assert sent["Authorization"] == "Basic " + b64encode(b"ann:hush3").decode()
    assert result.found == ["/x"]
    assert not any(name in asked.headers for asked in other_port.log for name in ("X-Key", "Cookie", "Authorization"))
    assert "hush" not in "".join(each.output for each in cluster.processes) + str(
        vars(client.request(result.status.id))
    )


def test_a_login_in_a_seed_is_sent_but_never_shown(serve, hunt):
    site = serve({"/": page("needle")})
    result = hunt("needle", site.url.replace("//", "//ann:p%40ss@"))
    assert site.log[-1].headers["Authorization"] == "Basic " + b64encode(b"ann:p@ss").decode()
    assert result.hits[0].url == result.hits[0].path[0].url == site.url


def test_a_proxy_carries_plain_requests(serve, hunt):
    site = serve()
    proxy = serve({site.url: page("needle")})
    assert hunt("needle", site, proxy=proxy.origin.replace("//", "//ann:pw@")).found == ["/"]
    assert [asked.path for asked in proxy.log] == [site.url + "robots.txt", site.url]
    assert proxy.log[0].headers["Proxy-Authorization"] and not site.log


def test_a_proxy_tunnels_tls(serve, hunt, authority):
    site = serve({"/": page("needle")}, address="127.0.9.5", certificate=authority.issue_cert("127.0.9.5"))
    tunnelled = []

    def pipe(source, sink):
        while data := source.recv(65_536):
            sink.sendall(data)

    def tunnel(request):
        tunnelled.append(request.path)
        host, port = request.path.split(":")
        with socket.create_connection((host, int(port))) as onward:
            request.begin()
            back = threading.Thread(target=pipe, args=(onward, request.connection), daemon=True)
            back.start()
            pipe(request.connection, onward)
            onward.shutdown(socket.SHUT_RDWR)
            back.join()

    assert hunt("needle", site, proxy=serve(tunnel).origin).found == ["/"]
    assert set(tunnelled) == {site.origin.removeprefix("https://")}
