"""The options that a client of the console may set, with how a form asks for each. Any other is refused."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from crawler.guidance.strategies import STRATEGIES
from crawler.jobs.hunt.temperaments import Temperament
from crawler.web.scope import Reach


class Field(Struct, frozen=True):
    name: str
    label: str
    control: Literal["text", "secret", "flag", "choice", "block", "list", "pairs"] = "text"
    """`list` takes an array and `pairs` an object; a form has an item on each line."""
    example: str = ""
    help: str = ""
    choices: Sequence[str] = ()


class Form(Struct, frozen=True):
    kind: str
    purpose: str
    main: Sequence[Field]
    more: Sequence[Field]


def _seeds(label: str, example: str = "docs.python.org") -> Field:
    return Field("seeds", label, "block", example, "One address a line. A pasted list or spreadsheet column works too")


_SHARED = (
    Field("scope", "Scope", "choice", help="How far from the seeds links may lead", choices=get_args(Reach)),
    Field("depth", "Depth", help="Links from a seed, at most"),
    Field("max_pages", "Request budget", example="500"),
    Field("time_limit", "Time limit", example="10m"),
    Field("delay", "Delay", example="1.1", help="Seconds between requests to a host"),
    Field("per_host", "Connections to a host", example="1", help="Applies only with no delay"),
    Field("timeout", "Timeout", example="60s"),
    Field("max_size", "Largest body", example="25MB"),
    Field("include", "Only URLs with", "list", "/docs/"),
    Field("exclude", "No URLs with", "list", "*.zip$"),
    Field("reserve", "Reserve seeds", "list", help="Taken up when no links are left"),
    Field("headers", "Headers", "pairs", "Accept-Language=de", "Sent to the seeds' origins only"),
    Field("cookies", "Cookies", "pairs", "name=value"),
    Field("auth", "Login", "secret", "user:password"),
    Field("contact", "Contact", example="you@example.org", help="Tells site owners whom to write to"),
    Field("keep", "Keep results for", example="30d"),
    Field("notify", "Notify", "list", "ntfy://my-topic", "Apprise addresses"),
    Field("no_external", "Send nothing outside the seeds' hosts", "flag"),
    Field("follow_traps", "Follow links that look endless", "flag"),
)
PRIVATE = Field("allow_private", "Let links lead to private addresses", "flag")

_FORMS = (
    Form(
        "hunt",
        "Find the pages that match a query, in few requests.",
        (
            Field(
                "query", "Query", example='"context manager"', help='Words, "phrases", OR, NOT, prefix*, /regex/, a > b'
            ),
            _seeds("Start from"),
            Field("goal", "Goal", example="10", help="How many hits, or all"),
            Field("hints", "Hints", "list", help="Words that lead the way but need not be on the page"),
        ),
        (
            Field("strategy", "Strategy", "choice", choices=list(STRATEGIES)),
            Field("temperament", "Temperament", "choice", choices=get_args(Temperament)),
            Field("beam_width", "Beam width", example="10"),
            Field("about", "By meaning", example="how do I undo a migration"),
            Field("closeness", "Closeness of meaning", example="0.4"),
            Field("types", "File types", "list", "pdf"),
            Field("prefer_tlds", "Preferred top-level domains", "list", "edu"),
            Field("extract", "Extract", "pairs", "price=.price::text", "A name and a selector on each line"),
            Field("content", "Keep each hit's content", "choice", choices=("text", "markdown")),
            Field("ignore_case", "Ignore case", "flag"),
            Field("no_side", "Let > follow only links that lead down", "flag"),
            Field("distinct_sites", "One hit from each site", "flag"),
            Field("links_only", "Ask no sitemap or site search", "flag"),
            Field("trace", "Record why each page was chosen", "flag"),
        ),
    ),
    Form(
        "mirror",
        "Save a site for browsing offline.",
        (
            _seeds("Site", "https://docs.python.org/3/tutorial/"),
            Field("out", "Name", example="tutorial", help="Its folder. Using a name again updates that copy"),
        ),
        (
            Field("types", "Of linked files, only", "list", "pdf"),
            Field("skip_types", "Skip types", "list", "video"),
            Field("no_images", "Leave images on the web", "flag"),
            Field("warc", "Also write a WARC archive", "flag"),
        ),
    ),
    Form(
        "check",
        "Find a site's dead links, with the lines that hold them.",
        (
            _seeds("Site", "example.org"),
            Field("ignore", "Ignore links with", "list", "linkedin.com"),
            Field("advice", "Also list permanent redirects and soft 404s", "flag"),
        ),
        (),
    ),
    Form(
        "index",
        "Index a site, to search it for concepts that span pages.",
        (_seeds("Site"), Field("db", "Index", example="default", help="Using a name again updates that index")),
        (),
    ),
    Form(
        "watch",
        "Learn what has changed on a page or a site.",
        (
            _seeds("Pages", "example.com/pricing"),
            Field("name", "Name", example="pricing", help="The history to use"),
            Field("select", "Compare only", "list", "#plans", "CSS or XPath selectors"),
        ),
        (
            Field("when", "Alert only when this starts or stops matching", example='"sold out"'),
            Field("ignore", "Ignore elements", "list", "footer"),
            Field("ignore_patterns", "Ignore text", "list", r"\d+ views"),
            Field("trouble_after", "Report a page that fails this often", example="3"),
            Field("versions", "Versions to keep", example="20"),
            Field("any_order", "Ignore changes of order", "flag"),
        ),
    ),
    Form(
        "shop",
        "Ask many shops for one product, cheapest first.",
        (
            Field("query", "Product", example="Aurora K2 kettle", help="Its name, GTIN, ISBN or SKU"),
            _seeds("Shops", "shop.example"),
            Field("below", "Alert below", example="45"),
        ),
        (
            Field("gtin", "GTIN or ISBN"),
            Field("sku", "SKU"),
            Field("currency", "Rank in currency", example="EUR"),
            Field("rates", "Rates", "pairs", "USD=0.92"),
            Field("country", "Ship to", example="DE"),
            Field("per_store", "Requests to a shop", example="30"),
            Field("patience", "Wait for silent shops", example="10s"),
            Field("recipes", "Recipes", "block", help="TOML, for a shop that cannot be read without one"),
        ),
    ),
)


def forms(allow_private: bool) -> dict[str, Form]:
    shared = (*_SHARED, *[PRIVATE] * allow_private)
    return {form.kind: Form(form.kind, form.purpose, form.main, (*form.more, *shared)) for form in _FORMS}
