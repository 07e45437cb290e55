import json

import pytest

from deepseek_search_mcp.auth.credentials import check_all
from deepseek_search_mcp.auth.profiles import Profile, digest
from tests.support.programs import ROOT

A, B, KEY = "zq" + "a" * 30, "zq" + "b" * 30, "sk-zq" + "k" * 30
DOCUMENT = {
    "张三": A,
    "bob": {
        "tokens": [{"sha256": digest(B).upper()}, {"sha256": digest("old"), "expires": "2020-01-01T00:00:00Z"}],
        "requests_per_minute": 60,
        "max_concurrency": 4,
        "daily_budget": 0.07,
    },
    "हिन्दी.2": {"tokens": []},
}


def load(tmp_path, tokens, key=KEY):
    for name, content in (("tokens", tokens), ("key", key)):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    environ = {"MCP_TOKENS_FILE": str(tmp_path / "tokens"), "DEEPSEEK_API_KEY_FILE": str(tmp_path / "key")}
    return check_all(environ)[1:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ending", ["", "\n", " \t\n\n"])
def test_files_as_editors_save_them(tmp_path, encoding, newline, ending):
    texts = (json.dumps(DOCUMENT, indent="\t", ensure_ascii=False), KEY)
    credentials, faults = load(tmp_path, *((text + ending).replace("\n", newline).encode(encoding) for text in texts))
    assert (faults, credentials.api_key) == ([], KEY)
    assert [credentials.registry.identify(digest(token)) for token in (A, B, "old", digest(B))] == [
        Profile("张三"),
        Profile("bob", 60, 4, 70000),
        None,
        None,
    ]


def entry(**fields):
    return json.dumps({"alice": {"tokens": [A], **fields}})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("{}", "no profiles"),
        (f'["{A}"]', "must be a JSON object"),
        ("[" * 9000, "must be a JSON object"),
        (f'{{"alice": "{A}",\n}}', "not JSON at line 2"),
        (f"{{“alice”：“{A}”}}", "straight double quotes"),
        (json.dumps(DOCUMENT).encode("utf-16"), "save it as UTF-8"),
        (json.dumps(DOCUMENT).encode("utf-16-le"), "use UTF-8"),
        (f'{{"张三": "{A}"}}'.encode("gbk"), "save it as UTF-8"),
        *((json.dumps({"alice": bad}), "at least 32 characters") for bad in (A[:31], f"{A} x", f"{A}é", f"{A}\t")),
        (json.dumps({A: "alice"}), "profile 1: a token is at least 32"),
        (json.dumps({"alice": A, "bob": A}), "profile 2 (bob): the same token appears twice"),
        (entry(tokens=[A, {"sha256": digest(A)}]), "the same token appears twice"),
        (json.dumps({"alice": KEY}), "equals the API key"),
        (entry(tokens=[{"sha256": digest(KEY)}]), "equals the API key"),
        (f'{{"alice": "{A}", "alice": "{B}"}}', "(alice) appears twice"),
        (json.dumps({"é": A, "e\u0301": B}), "appears twice"),
        *((json.dumps({bad: A}), "a name is 1 to 64") for bad in ("", "a b", "a" * 65, "=1+1", "a\n", "\ud83d")),
        (entry(budget=1), "unknown key (budget)"),
        (entry(**{B: 1}), "unknown key;"),
        (entry(tokens=[{"sha256": digest(A), "expiry": 1}]), "no unknown key"),
        (entry(tokens=[{"sha256": A}]), "64 hex digits"),
        (entry(tokens=A), '"tokens" must be a list'),
        ('{"alice": {}}', '"tokens" must be a list'),
        ('{"alice": null}', "give a token"),
        *(
            (entry(tokens=[{"sha256": digest(A), "expires": bad}]), "a time with its zone")
            for bad in ("2027-02-30", "2027-01-01T00:00:00", "soon", 5)
        ),
        *((entry(requests_per_minute=bad), "a whole number from 1") for bad in (0, True, "60", 1.5)),
        (entry(tools=[]), "or both"),
        (entry(allowed_sites=[]), "one or more host names"),
        *((entry(blocked_sites=[bad]), "host names") for bad in ("", "a.*.example", "a.example:8443", 5)),
        (entry(max_concurrency=0), "a whole number from 1"),
        *((entry(daily_budget=bad), "an amount from 0") for bad in (-1, True, "2,5", 1e-7, float("nan"))),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_tokens_file_is_refused_with_its_cause_and_no_token(tmp_path, text, cause):
    credentials, (fault,) = load(tmp_path, text)
    assert fault.startswith("MCP_TOKENS_FILE: ")
    assert cause in fault
    assert "zq" not in fault
    assert not credentials.ready


def test_the_example_is_refused_on_purpose(tmp_path):
    assert len(load(tmp_path, (ROOT / "ops/tokens.example.json").read_text())[1]) == 2


def test_a_revocation_takes_effect_while_the_key_file_is_invalid(tmp_path):
    credentials, _ = load(tmp_path, json.dumps({"alice": A}))
    (tmp_path / "key").write_text("")
    (tmp_path / "tokens").write_text(json.dumps({"alice": {"tokens": []}}))
    credentials.refresh()
    assert (credentials.api_key, credentials.registry.identify(digest(A))) == (KEY, None)
    assert [bool(faults) for faults in credentials.errors.values()] == [True, False]
