import csv
import io
import json
import subprocess

import pytest

from tests.support.service import COMMAND, clean_environment, command, profiles

CLEAN = 'name,group,monthly_budget,expires,note\ndana,lab,2.5,2097-03-31,"Intern, 一组"\n张三,,,,\n'


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "tokens.json").write_text(json.dumps(profiles("alice")))
    return file


@pytest.fixture
def run(file, tmp_path):
    def run(data, *flags):
        (path := tmp_path / "people.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return command("token", "import", str(path), *flags, env={"MCP_TOKENS_FILE": str(file)})

    return run


def new_tokens(done):
    assert done.returncode == 0, done.stderr
    header, *rows = csv.reader(io.StringIO(done.stdout.lstrip("\ufeff")))
    assert header == ["name", "token"]
    return dict(rows)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Staff, by name;;;;\n;;;;\nName;Group;Monthly Budget;EXPIRES;Note;\n"
        " dana ;lab;2,5;31.03.2097;Intern, 一组;\n\n张三\n",
        "sep=\t\nname\tgroup\t--monthly-budget\texpires\tnote\n"
        "dana\tlab\t2.50\t2097/3/31\tIntern, 一组\n张三\t\t\t\t\n\t\t",
        'name, group, monthly-budget, expires, note\n\'dana, lab, ２.５, 3/31/2097 0:00, "Intern, 一组"\n张三\u3000',
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_and_twice_changes_nothing(run, file, text):
    assert list(new_tokens(run(text))) == ["dana", "张三"]
    saved = file.read_text()
    dana = json.loads(saved)["dana"]
    assert dana.pop("tokens")[0]["expires"] == "2097-03-31T23:59:59+08:00"
    assert dana == {"group": "lab", "monthly_budget": 2.5, "note": "Intern, 一组"}
    again = run(text)
    assert (new_tokens(again), file.read_text(), "0 changed" in again.stderr) == ({}, saved, True)


def test_existing_people_keep_their_tokens_and_states(run, file):
    expired = {"tokens": [{"sha256": "0" * 64, "expires": "2020-01-01"}]}
    people = profiles("alice", bob={"paused": True, "note": "Kept"}) | {"gone": {"tokens": []}, "late": expired}
    file.write_text(json.dumps(people))
    done = run("name,expires,note,daily budget\nalice,90d,,\nbob,,,1\ngone,90d,,\nlate,2097-01-01,,\nnew,90d,,\n")
    assert list(new_tokens(done)) == ["new"]
    assert all(words in done.stderr for words in ("bob is paused", "gone is revoked", "late has expired"))
    saved = json.loads(file.read_text())
    assert "expires" in saved.pop("new")["tokens"][0]
    assert saved == people | {"bob": people["bob"] | {"daily_budget": 1}}


def test_every_bad_row_is_named_and_nothing_is_written(run, file):
    rows = {
        "fine,,,": None,
        "a b,,,": "a name is",
        "Alice,,,": "differs from alice",
        "fine,,,x": "already on line 2",
        "b,lots,,": "monthly_budget",
        'c,"1,000",,': "ambiguous",
        "d,,3/4/2097,": "ambiguous",
        "e,,2097-02-30,": "no such date",
        "f,,2020-01-01,": "in the past",
        "g,,,,extra": "without a header",
        "h,,,Lab": None,
        "i,,,lab": "differs from Lab",
        ",5,,": "a name is",
        "Name,Monthly Budget,,": None,
        "Total,5,,": "row of totals",
    }
    before, done = file.read_text(), run("name,monthly_budget,expires,group\n" + "\n".join(rows))
    expected = [(line, words) for line, words in enumerate(rows.values(), 2) if words]
    for message, (line, words) in zip(done.stderr.splitlines()[:-1], expected, strict=True):
        assert message.startswith(f"Line {line}: ")
        assert words in message
    assert (done.returncode, done.stdout, file.read_text()) == (2, "", before)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("gbk"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("dana,5\n", "no header"),
        ("name,budget\ndana,5\n", "Line 1: column 2"),
        ('name,note\na,"two\nlines"\nb,"open\n', "Line 4: a double quote"),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_cause(run, data, cause):
    done = run(data)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_past_expiry_for_an_existing_person_is_pointed_out_and_tools_may_be_both(run):
    assert "that token ends" in run("name,expires,tools\nalice,2020-01-01,both\n").stderr


def test_nobody_is_added_if_the_tokens_cannot_be_printed(file):
    before, env = file.read_text(), clean_environment() | {"MCP_TOKENS_FILE": str(file)}
    with open(file) as read_only:
        options = {"input": b"name\ndana\n", "env": env, "stdout": read_only, "stderr": subprocess.PIPE}
        done = subprocess.run([*COMMAND, "token", "import", "-"], **options)
    assert (b"nothing was imported" in done.stderr, file.read_text()) == (True, before)


def test_a_dry_run_shows_the_changes_and_makes_no_token(run, file):
    before, done = file.read_text(), run("name,group\nalice,lab\ndana,\n", "--dry-run")
    assert (done.stdout, file.read_text()) == ("", before)
    assert done.stderr.startswith("Change alice: group lab.\nAdd dana.\n")


def test_standard_input_makes_a_first_file_and_names_stay_text(tmp_path):
    env = clean_environment() | {"MCP_TOKENS_FILE": str(tmp_path / "new.json")}
    options = {"input": "name\n-A1\n007\nann\n", "env": env, "capture_output": True, "text": True}
    assert list(new_tokens(subprocess.run([*COMMAND, "token", "import", "-"], **options))) == ["'-A1", "'007", "ann"]
