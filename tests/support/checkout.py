"""The project as a fresh clone has it."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from .programs import ROOT

SECRETS = ("secrets/deepseek_api_key", ".env", ".env.old", ".state/first-token", "service/secrets/x", "tests/.env")


@contextlib.contextmanager
def copy_of_checkout():
    """The files that git tracks or would add, in a folder that other users can enter."""
    with tempfile.TemporaryDirectory(prefix="dsm-checkout-") as folder:
        listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
        for name in listed.split("\0"):
            if (ROOT / name).is_file():
                (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, Path(folder) / name)
        Path(folder).chmod(0o755)
        yield Path(folder)


def plant_secrets(checkout):
    for name in SECRETS:
        (checkout / name).parent.mkdir(exist_ok=True)
        (checkout / name).write_text("secret")
