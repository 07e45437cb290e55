import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.core.errors import ServiceError
from deepseek_search_mcp.core.query import shorten_query
from deepseek_search_mcp.core.repair import repair
from deepseek_search_mcp.core.requests import FetchRequest, SearchRequest
from deepseek_search_mcp.core.url_guard import public_url

URL = "https://example.com/a_(b)"
WRAPPERS = ["`{}`", "```{}```", "<{}>", '"{}"', "'{}'", "“{}”", "«{}»", "„{}“", "「{}」", "《{}》", "（{}）", "**{}**"]
WRAPPERS += ["[text]({})", '[a b]({} "title")', "[text](<{}>)", " `<{}>`. ", '["{}"]', "[[1]]({})"]


@pytest.mark.parametrize(
    ("tool", "given_arguments", "meant"),
    [
        *(("search", {name: "a"}, {"query": "a"}) for name in ("q", "Query", "searchQuery", "search_term")),
        ("search", {"queries": ["a"]}, {"query": "a"}),
        ("search", {"query": "", "q": "a"}, {"query": "a"}),
        *(("search", {name: 4}, {"count": 4}) for name in ("max_results", "limit", "numResults", "TOP-K")),
        ("search", {"needContent": True, "maxLength": 900}, {"need_content": True, "max_chars": 900}),
        *(("search", {"timeRange": value}, {"freshness": "week"}) for value in ("w", "pw", "Past Week", "oneWeek")),
        *(("fetch", {name: URL}, {"url": URL}) for name in ("id", "uri", "URL", "urls", "pageUrl")),
        ("fetch", {"urls": [URL], "startIndex": 7, "prompt": "a"}, {"url": URL, "offset": 7, "question": "a"}),
        *(("search", {"count": value}, {"count": 4}) for value in ("4", " 4 ", "4.0", "４", 4.0)),
        ("fetch", {"offset": "12,000", "question": 404}, {"offset": 12000, "question": "404"}),
        ("search", {"query": 3.14}, {"query": "3.14"}),
        *(
            ("search", dict.fromkeys(("count", "freshness", "need_content", "max_chars"), filler), {})
            for filler in (None, "", " ", "null", "None", "undefined", "[masked]", "[REDACTED]", [])
        ),
        *(("fetch", {"max_chars": value, "offset": 0}, {"offset": 0}) for value in (0, "0", -1)),
        ("search", {"query": "null", "freshness": "noLimit"}, {"query": "null"}),
        *(("fetch", {"max_chars": value}, {"max_chars": 500}) for value in (1, 300, "499")),
        *(("fetch", {"url": wrapper.format(URL)}, {"url": URL}) for wrapper in WRAPPERS),
        *(
            ("fetch", {"url": prefix + address}, {"url": f"https://{address}"})
            for prefix in ("", "//")
            for address in ("example.com", "example.com/a?b", "www.example.com:8443/a", "例子.中国/页", "8.8.8.8/a")
        ),
        ("fetch", {"url": "`example.com/a`"}, {"url": "https://example.com/a"}),
    ],
)
def test_what_was_meant_is_used_without_a_note(tool, given_arguments, meant):
    assert repair(tool, given_arguments, lenient=False) == (meant, [])


@pytest.mark.parametrize("other", ["toolCallId", "base_url", "q", "searchQuery"])
def test_the_schemas_name_wins_and_the_rest_is_ignored(other):
    arguments, (note,) = repair("search", {other: "zq", "query": "a"}, lenient=False)
    assert arguments == {"query": "a"}
    assert "ignored" in note
    assert "zq" not in note


def test_a_long_question_is_shortened_at_a_word():
    arguments, (note,) = repair("fetch", {"question": "word " * 100}, lenient=False)
    assert (arguments["question"], "shortened" in note) == (("word " * 51).strip(), True)


@pytest.mark.parametrize(
    ("name", "value", "meant"),
    [
        ("query", "x" * 129, "x" * 128),
        *(("count", value, meant) for value, meant in ((51, 50), ("99", 50), (-3, 1), (0, None))),
        *(("need_content", value, meant) for value, meant in (("true", True), ("False", False), (1, True), (0, False))),
    ],
)
def test_three_rules_are_repaired_only_if_lenient(name, value, meant):
    with pytest.raises(ServiceError):
        SearchRequest.parse(repair("search", {"query": "a", name: value}, lenient=False).arguments)
    arguments, (note,) = repair("search", {name: value}, lenient=True)
    assert (repr(arguments.get(name)), f"`{name}`" in note) == (repr(meant), True)


@pytest.mark.parametrize("filler", ["word " * 50, "很长的问题" * 50])
def test_a_shortened_query_keeps_its_operators(filler):
    operators = 'site:a.example OR site:b.example -ads "exact" OR "other" after:2026-01-01'
    shortened = shorten_query(f"lang:zh {filler} {operators}")
    assert shortened.startswith(f"lang:zh {filler[:30]}")
    assert shortened.endswith(f" {operators}")
    assert 123 < len(shortened) <= 128


PIECES = ["word", " ", '"', "-", "site:a.example", " OR ", "中文", "x" * 70, "null", "4", ".", "`", "[", "]", "(", ")"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
HOSTS = ["example.com", "localhost", "a.local", "127.0.0.1", "0x7f.1", "[::1]", "10.0.0.1:80", "me:pw@example.com"]
addresses = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "//", "http://", "file://"]),
    st.sampled_from(HOSTS),
    st.sampled_from(["", "/a"]),
)
wrapped = st.recursive(addresses, lambda inner: st.builds(str.format, st.sampled_from(WRAPPERS), inner), max_leaves=3)
scalars = st.none() | st.booleans() | st.integers(-5, 900) | st.floats(allow_nan=False) | texts | wrapped
NAMES = [
    "query",
    "q",
    "count",
    "limit",
    "freshness",
    "need_content",
    "max_chars",
    "url",
    "urls",
    "offset",
    "question",
    "x",
]
sloppy = st.dictionaries(st.sampled_from(NAMES), scalars | st.lists(scalars, max_size=2))
words = st.text('abc 中"-:', min_size=1, max_size=128).filter(str.strip)
max_chars = st.integers(500, 10**9)
searches = st.fixed_dictionaries(
    {"query": words},
    optional={
        "count": st.integers(1, 50),
        "need_content": st.booleans(),
        "freshness": st.just("week"),
        "max_chars": max_chars,
    },
)
fetches = st.fixed_dictionaries(
    {"url": texts.map("https://example.com/{}x".format)},
    optional={"offset": st.integers(0), "question": words, "max_chars": max_chars},
)


@given(searches, fetches, st.booleans())
def test_a_valid_call_is_left_unchanged(search, fetch, lenient):
    assert repair("search", search, lenient) == (search, [])
    assert repair("fetch", fetch, lenient) == (fetch, [])


@given(st.sampled_from(["search", "fetch"]), sloppy, st.booleans())
def test_repair_is_idempotent(tool, arguments, lenient):
    once = repair(tool, arguments, lenient).arguments
    assert repair(tool, once, lenient) == (once, [])


@given(texts.filter(str.strip))
def test_a_shortened_query_is_valid(query):
    assert SearchRequest.parse({"query": shorten_query(query)})


@given(wrapped, st.sampled_from(["url", "uri", "urls"]))
def test_no_url_gets_past_the_guard(url, name):
    try:
        sent = FetchRequest.parse(repair("fetch", {name: url}, lenient=True).arguments).url
    except ServiceError:
        return
    assert public_url(sent) == sent
    assert sent.split("/")[2] == "example.com"


@pytest.mark.parametrize("form", ["['{0}', '{0}']", '["{0}","{0}"]', "{0}, {0}", "{0}\n{0}", "[a]({0}) [b]({0})"])
def test_two_urls_in_one_text_are_refused(form):
    with pytest.raises(ServiceError, match="bad_argument"):
        FetchRequest.parse(repair("fetch", {"url": form.format(URL)}, lenient=True).arguments)


@pytest.mark.parametrize(
    "given",
    [
        {"arguments": {"query": "a"}},
        {"name": "search", "parameters": {"q": "a"}},
        {"input": {"query": "a"}},
        {"kwargs": '{"query": "a"}'},
        {"params": {"arguments": {"query": "a"}}},
    ],
)
def test_arguments_inside_a_wrapper_are_found(given):
    assert repair("search", given, False) == ({"query": "a"}, [])


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ({"title": "A", "url": "https://example.com/a"}, "https://example.com/a"),
        ('[{"link": "https://example.com/a"}]', "https://example.com/a"),
        ("https://example.com/a。", "https://example.com/a"),
        ("https://example.com/a），", "https://example.com/a"),
        ("https://example.com/a).", "https://example.com/a"),
        ("https://example.com/Spring_(device))", "https://example.com/Spring_(device)"),
        ("https://example.com/Spring_(device)", None),
        ("example.com/a, www.example.com", ["example.com/a", "www.example.com"]),
        ("https://example.com/a。 and https://example.com/b。", ["https://example.com/a", "https://example.com/b"]),
        ("https://example.com/Acme_Inc.", None),
        ("https://web.archive.org/web/2020/https://example.com/a", None),
        ("https://example.com/go?to=a,https://example.org/", None),
        ("https://example.com/a, https://example.com/b", ["https://example.com/a", "https://example.com/b"]),
    ],
)
def test_a_url_is_freed_from_what_stands_around_it(given, url):
    assert repair("fetch", {"url": given}, False).arguments == {"url": url or given}
