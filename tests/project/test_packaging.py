import re
import subprocess

from deepseek_search_mcp import __version__
from tests.support.programs import ROOT


def test_the_version_is_written_in_one_place():
    found = subprocess.check_output(
        ["git", "grep", "-lF", __version__, "--", ".", ":!*.lock", ":!tests"], cwd=ROOT, text=True
    )
    assert found.split() == ["service/deepseek_search_mcp/__init__.py"]


def test_the_locks_are_hashed_and_name_no_index():
    for lock in (ROOT / "ops").glob("*.lock"):
        for requirement in lock.read_text().replace("\\\n", "").splitlines():
            assert re.fullmatch(r"[a-z0-9-]+==[^/]+ --hash=sha256:[0-9a-f]{64}", requirement)
