"""Runs outside test sets against the robots.txt and charset code, and prints each case that differs.

python -m benchmarks.conformance ROBOTS_FOLDER ENCODING_FOLDER

The first holds the correctness cases of google/robotstxt-spec-test (*.textproto), the second the encoding cases of
html5lib/html5lib-tests (*.dat).
"""

import codecs
import re
import sys
from collections import Counter
from pathlib import Path

from w3lib.encoding import html_to_unicode, resolve_encoding

from crawler.web.robots import Rules, robots_text
from crawler.web.urls import resolve

_STRINGS = rb'((?:\s*"(?:[^"\\]|\\.)*")+)'


def text_field(name, block):
    pieces = re.findall(rb'"((?:[^"\\]|\\.)*)"', re.search(name + b":" + _STRINGS, block)[1])
    return codecs.escape_decode(b"".join(pieces))[0]


def robots_cases(folder):
    for file in sorted(Path(folder).glob("*.textproto")):
        for test in re.split(rb"(?=robotstxt:)", file.read_bytes())[1:]:
            body = text_field(b"robotstxt", test)
            for case in re.split(rb"(?=testurl:)", test)[1:]:
                if b"GOOGLE_SPECIFIC" not in case:
                    url, agent = (text_field(name, case).decode() for name in (b"testurl", b"useragent"))
                    allowed = Rules(robots_text(body), agent).allow(resolve(url, url) or url)
                    yield (
                        allowed != (b"DISALLOWED" in case),
                        f"{file.name}: {agent!r} {url} {body[:150]!r} gave {allowed}",
                    )


def encoding_cases(folder):
    for file in sorted(Path(folder).glob("*.dat")):
        for number, case in enumerate(file.read_bytes().split(b"#data\n")[1:], 1):
            markup, _, expected = case.partition(b"\n#encoding\n")
            wanted = resolve_encoding(expected.strip().decode())
            try:
                chosen = html_to_unicode("text/html", markup)[0]
            except BaseException as panic:
                yield False, f"{file.name} case {number}: {panic!r}; {markup[:90]!r}"
                continue
            same_text = markup.decode(chosen, "replace") == markup.decode(wanted, "replace")
            note = f"{file.name} case {number}: {chosen}, not {wanted}; same text: {same_text}; {markup[:90]!r}"
            yield codecs.lookup(chosen) == codecs.lookup(wanted), note


if __name__ == "__main__":
    for name, cases in (("robots", robots_cases(sys.argv[1])), ("encoding", encoding_cases(sys.argv[2]))):
        tally = Counter()
        for passed, note in cases:
            tally["passed" if passed else "failed"] += 1
            if not passed:
                print(note)
        print(name, dict(tally))
