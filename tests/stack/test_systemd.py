"""The files for an installation without Docker."""

import subprocess
import sys
from pathlib import Path

import pytest
from dotenv import dotenv_values

from deepseek_search_mcp.auth.credentials import check_all
from tests.support.programs import ROOT, program
from tests.support.service import token


@pytest.mark.skipif(sys.platform != "linux", reason="systemd runs only on Linux")
def test_systemd_accepts_the_unit_and_rates_it_as_hardened(tmp_path):
    unit = tmp_path / "deepseek-search-mcp.service"
    text = (ROOT / "ops" / unit.name).read_text()
    unit.write_text(text.replace("/opt/deepseek-search-mcp/bin", str(Path(sys.executable).parent)))
    verified = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr
    # Exposure is from 0 to 100, and systemd calls anything under 50 "OK".
    subprocess.run([program("systemd-analyze"), "security", "--offline=true", "--threshold=20", unit], check=True)


def test_the_example_settings_serve_the_public_host_and_can_turn_the_cache_on():
    example = {name: value for name, value in dotenv_values(ROOT / "ops/env.example").items() if "_FILE" not in name}
    secrets = {"DEEPSEEK_API_KEY": "sk-a", "MCP_TOKENS": f'{{"alice": "{token("alice")}"}}'}
    settings, _, errors = check_all(example | secrets | {"MCP_CACHE_SECONDS": "600"})
    assert errors == []
    assert all(map(settings.allowed_hosts.admit, ("mcp.example.com", "127.0.0.1:18082")))
