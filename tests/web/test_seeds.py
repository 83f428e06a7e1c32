import pytest

from crawler import UsageError
from crawler.web.seed_lists import read_seed_list
from crawler.web.seeds import parse_seed


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" Example.COM/Docs?a=1#top ", "https://example.com/Docs?a=1"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("<HTTP://example.com>", "http://example.com/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("http://intranet", "http://intranet/"),
    ],
)
def test_seeds_as_typed(typed, url):
    assert parse_seed(typed).url == url


@pytest.mark.parametrize(
    "typed", ["", "manager", "two words", "ftp://example.com", "http://", "a@b.org", "http://a b/"]
)
def test_what_is_not_a_seed(typed):
    with pytest.raises(UsageError, match="seed"):
        parse_seed(typed)


def test_an_error_does_not_show_a_seeds_password():
    with pytest.raises(UsageError) as error:
        parse_seed("ftp://ann:hunter2@example.com")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        b"https://a.example/x,y\nb.example\n",
        b"\xef\xbb\xbfhttps://a.example/x,y\r\n\r\n  b.example  # the second\r\n",
        "https://a.example/x,y\rb.example".encode("utf-16"),
        b'My sites\n\nName,URL\nFirst,"https://a.example/x,y"\n,\nnode.js,b.example\n',
        b"Sites;\nurl;owner\nhttps://a.example/x,y;Ann\nb.example;Bob\n",
        b"sep=;\nName;Link\nCaf\xe9;https://a.example/x,y\nB;b.example\n",
        b'Site,URL,Archive\nRoom #2,"https://a.example/x,y",https://old.example/\n"Two\nlines",b.example,\n',
        b"Address;Page\n1 High St;https://a.example/x,y\n2 Low St;b.example\n",
        b"https://a.example/x,y\tfirst\nb.example\tsecond\n",
    ],
)
def test_lists_as_people_save_them(content):
    assert read_seed_list(content, "seeds.txt") == ["https://a.example/x,y", "b.example"]


def test_a_line_that_is_no_address_is_named():
    with pytest.raises(UsageError, match=r"seeds\.txt, line 2: 'example,com'"):
        read_seed_list(b"a.example\nexample,com\n", "seeds.txt")


def test_a_second_column_that_could_be_part_of_the_url_is_not_guessed():
    with pytest.raises(UsageError, match="line 1: cannot tell"):
        read_seed_list(b"https://a.example/x,Ann\nhttps://b.example/y,Bob\n", "seeds.csv")
