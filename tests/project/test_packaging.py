import re
import tomllib

from deepseek_search_mcp import __version__
from tests.support.programs import ROOT


def test_one_version_everywhere():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == __version__
    assert set(re.findall(r"APP_IMAGE:-deepseek-search-mcp:([^}]+)", (ROOT / "compose.yaml").read_text())) == {
        __version__
    }


def test_the_locks_are_hashed_and_name_no_index():
    for lock in (ROOT / "ops").glob("*.lock"):
        for requirement in lock.read_text().replace("\\\n", "").splitlines():
            assert re.fullmatch(r"[a-z0-9-]+==[^/]+ --hash=sha256:[0-9a-f]{64}", requirement)
