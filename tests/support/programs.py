"""The outside programs that tests run."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CONDA = ROOT / ".tools/conda"
CLIENTS = ROOT / ".tools/clients"
# Servers run as an ordinary user even when the tests run as root.
AS_ORDINARY_USER = {"user": 65532, "group": 65532, "extra_groups": []} if os.getuid() == 0 else {}


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:{ROOT}/.tools/debian/usr/bin")
    assert found, f"{name} is missing: ops/test gets it, or says how"
    return found


def from_conda(path):
    """A machine without micromamba skips these few tests and says so. CI may not."""
    if not (CONDA / path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {path}: install micromamba and run ops/test")
    return CONDA / path


def redis_program():
    """TEST_VALKEY=1 runs the tests on Valkey."""
    return from_conda("valkey/bin/valkey-server") if os.environ.get("TEST_VALKEY") else Path(program("redis-server"))
