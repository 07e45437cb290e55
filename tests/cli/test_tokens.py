import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from zoneinfo import ZoneInfo

import pytest

from deepseek_search_mcp.auth.profiles import digest
from deepseek_search_mcp.auth.tokens_file import TokensFile
from deepseek_search_mcp.auth.tokens_format import parse_registry, read_document
from deepseek_search_mcp.config.secret import Secret
from tests.support.service import command, command_process, profiles, token


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tokens.json"


def run(file, *arguments):
    return command("token", *arguments, env={"MCP_TOKENS_FILE": str(file)})


def registry(file):
    source = Secret("MCP_TOKENS_FILE", file)
    return parse_registry(read_document(source), source, ZoneInfo("Asia/Shanghai"))


def test_add_makes_a_private_file_and_prints_only_the_token(file):
    done = run(file, "add", "alice", "--daily-budget", "2.5")
    assert re.fullmatch(r"dsm_[A-Za-z0-9_-]{43}\n", done.stdout)
    new = done.stdout.strip()
    assert json.loads(file.read_text()) == {"alice": {"tokens": [{"sha256": digest(new)}], "daily_budget": 2.5}}
    assert file.stat().st_mode & 0o777 == 0o600
    assert run(file, "list").stdout.splitlines()[-1].split() == ["alice", digest(new)[:12], "-", "-", "2.50"]


def test_a_generated_file_is_listed_in_an_ascii_locale(file):
    file.write_text(json.dumps({"张三": {"tokens": [token("a")], "requests_per_minute": 60.0}}))
    done = command_process("token", "list", env={"MCP_TOKENS_FILE": str(file), "PYTHONIOENCODING": "ascii"})
    assert done.stdout.splitlines()[-1].split() == ["张三", digest(token("a"))[:12], "60", "-", "-"]


def test_an_edit_keeps_a_hand_written_file_with_its_owner_and_mode(file, tmp_path):
    document = profiles("alice", bob={"daily_budget": 0.07, "max_concurrency": 2}) | {"e\u0301": token("e")}
    (real := tmp_path / "real").write_bytes(json.dumps(document, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    file.symlink_to(real)
    owner = (1234, 65532) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(real, *owner)
    real.chmod(0o640)
    before, inode = registry(file), real.stat().st_ino
    assert run(file, "rotate", "bob", "--grace", "60").returncode == 0
    assert real.stat().st_ino != inode
    assert run(file, "revoke", "é").stdout == ""
    assert registry(file).profiles == before.profiles
    assert [bool(registry(file).identify(digest(token(name)))) for name in ("alice", "bob", "e")] == [True, True, False]
    assert (real.stat().st_uid, real.stat().st_gid, real.stat().st_mode & 0o777) == (*owner, 0o640)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["real", "tokens.json"]
    assert "revoked" in run(file, "list").stdout
    restored = run(file, "add", "é").stdout.strip()
    assert registry(file).identify(digest(restored)).name == "é"


def test_edits_at_once_lose_nothing(file):
    def add(number):
        return TokensFile(Secret("MCP_TOKENS_FILE", file)).add(f"p{number}").token

    env = {"MCP_TOKENS_FILE": str(file)}
    with ThreadPoolExecutor(12) as pool:
        processes = [pool.submit(command_process, "token", "add", f"c{number}", env=env) for number in range(4)]
        tokens = [*pool.map(add, range(60)), *(process.result().stdout.strip() for process in processes)]
    assert registry(file).grants.keys() == set(map(digest, tokens))
    assert len(tokens) == 64


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (None, ["add", "alice"], "already has a token"),
        (None, ["rotate", "nobody"], "no such profile"),
        (None, ["add", "a b"], "a name is 1 to 64"),
        (None, ["add", "bob", "--daily-budget", "-1"], "an amount from 0"),
        (None, ["set", "alice"], "at least one option"),
        (None, ["set", "nobody", "--note", "x"], "no such profile"),
        (None, ["set", "alice", "--tools", "crawl"], '"search", "fetch" or both'),
        (None, ["set", "alice", "--allowed-sites", "example.com/docs"], "no path"),
        (None, ["set", "alice", "--expires", "31/01/2027"], "such as 2027-01-31"),
        (None, ["set", "alice", "--max-concurrency", "1.5"], "a whole number"),
        ('{"alice": ', ["add", "bob"], "not JSON"),
    ],
)
def test_a_refused_edit_changes_nothing(file, content, arguments, cause):
    file.write_text(content := content or json.dumps(profiles("alice")))
    done = run(file, *arguments)
    assert (done.returncode, done.stdout, file.read_text()) == (2, "", content)
    assert cause in done.stderr


def test_set_changes_and_clears_every_field_and_keeps_the_token(file):
    file.write_text(json.dumps(profiles("alice")))
    values = {"daily-budget": "2.5", "monthly-budget": "40", "requests-per-minute": "60", "max-concurrency": "3"}
    values |= {"expires": "2999-01-31", "tools": "fetch", "allowed-sites": "a.example,b.example"}
    values |= {"blocked-sites": "c.a.example", "max-output-chars": "9000", "note": "[red]Intern"}
    assert run(file, "set", "alice", *(f"--{flag}={value}" for flag, value in values.items())).returncode == 0
    grant = registry(file).grants[digest(token("alice"))]
    assert (grant.profile.monthly_budget, grant.expires.isoformat()) == (40_000_000, "2999-01-31T23:59:59+08:00")
    listed = run(file, "list").stdout
    assert all(part in listed for value in values.values() for part in value.split(","))
    run(file, "set", "alice", *(f"--{flag}=none" for flag in values))
    assert json.loads(file.read_text()) == {"alice": {"tokens": [{"sha256": digest(token("alice"))}]}}


@pytest.mark.parametrize(
    ("old", "flags", "new", "says"),
    [
        ("2999-01-31", [], "2999-01-31", "It expires at 2999-01-31 23:59"),
        ("2999-01-31", ["--grace", "60"], "2999-01-31", "It expires"),
        ("2999-01-31", ["--expires", "2998-05-05"], "2998-05-05", "It expires"),
        ("2999-01-31", ["--expires", "none"], None, "shown only now"),
        ("2020-01-31", [], None, "has no expiry"),
    ],
)
def test_rotate_keeps_the_expiry(file, old, flags, new, says):
    file.write_text(json.dumps({"alice": {"tokens": [{"sha256": digest("old"), "expires": old}]}}))
    done = run(file, "rotate", "alice", *flags)
    expires = registry(file).grants[digest(done.stdout.strip())].expires
    assert (expires and str(expires.date()), says in done.stderr) == (new, True)


def test_extending_a_token_never_revives_the_one_that_it_replaced(file):
    old = run(file, "add", "alice").stdout.strip()
    new = run(file, "rotate", "alice", "--grace", "3600", "--expires", "2020-01-01").stdout.strip()
    run(file, "set", "alice", "--expires", "90d")
    assert [bool(registry(file).identify(digest(each))) for each in (old, new)] == [False, True]
