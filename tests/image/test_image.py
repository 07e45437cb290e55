import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.checkout import SECRETS, copy_of_checkout, plant_secrets
from tests.support.programs import ROOT
from tests.support.redis_server import RedisServer

TOOLS = ROOT / ".tools/image"
NO_NETWORK = ("unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "-")
# What compose.yaml asks of Docker. Arguments: the root folder, the working folder, the command.
HARDENED = """
root=$1 folder=$2; shift 2
mount --bind -o ro "$root" "$root"
mount --rbind /dev "$root/dev"; mount -t tmpfs shm "$root/dev/shm"; mount -t proc proc "$root/proc"
[ -z "${WITH_TMP:-}" ] || mount -t tmpfs tmp "$root/tmp"
exec chroot "$root" env -C "$folder" \
    setpriv --reuid 65532 --regid 65532 --clear-groups --bounding-set=-all --no-new-privs "$@"
"""


class Builder:
    def __init__(self, folder, context):
        self.context = context
        self._buildah = ["buildah", "--storage-driver", "vfs", "--root", folder / "root", "--runroot", folder / "run"]
        self._env = os.environ | {"BUILDAH_ISOLATION": "chroot", "BUILDAH_FORMAT": "docker", "TMPDIR": str(folder)}
        base = self("from", "scratch")
        self("add", base, TOOLS / "base", "/")
        self("config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", base)
        self("commit", "--rm", base, "localhost/base")

    def __call__(self, *arguments, within=()):
        command = [*within, *self._buildah, *arguments]
        return subprocess.check_output(command, env=self._env, cwd=self.context, text=True).strip()

    def build(self, tag, *flags, within=()):
        """The image's root folder and its configuration."""
        base = ("--pull-never", "--build-arg", "PYTHON_IMAGE=localhost/base", "--build-arg", "PIP_INDEX_URL")
        self("build", "--layers", *base, "--tag", tag, *flags, ".", within=within)
        config = json.loads(self("inspect", "--type", "image", tag))["Docker"]["config"]
        return Path(self("mount", self("from", "--pull-never", tag))), config


def run_hardened(image, *command, within=NO_NETWORK, **env):
    root, config = image
    env |= dict(setting.split("=", 1) for setting in config["Env"])
    script = ["unshare", "--mount", "sh", "-ec", HARDENED, "-", root, config["WorkingDir"] or "/"]
    done = subprocess.run([*within, *script, *command], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    with copy_of_checkout() as context:
        plant_secrets(context)
        yield Builder(folder := tmp_path_factory.mktemp("buildah"), context)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def image(builder):
    return builder.build("app")


def test_hadolint_is_clean():
    assert subprocess.run([TOOLS / "hadolint/bin/hadolint", ROOT / "Dockerfile"]).returncode == 0


def test_no_secret_is_in_the_build_context(builder, tmp_path):
    (tmp_path / "Dockerfile").write_text("FROM scratch\nCOPY . /\n")
    root, _ = builder.build("context", "--file", tmp_path / "Dockerfile")
    assert (root / "pyproject.toml").exists()
    assert not [name for name in SECRETS if (root / name).exists()]


def test_selftest_passes_with_no_network_a_read_only_root_and_no_capabilities(image):
    config = image[1]
    assert (config["User"], list(config["ExposedPorts"])) == ("65532:65532", ["8080/tcp"])
    lines = run_hardened(image, *config["Entrypoint"], "selftest").splitlines()
    assert (lines[0], lines[-1]) == ("ok   not root: user 65532", "15 passed, 0 failed")


def test_the_health_check_tells_up_from_down(image):
    script = """
    if "$@" 2>/dev/null; then exit 1; fi
    deepseek-search-mcp serve --demo >/dev/null & trap "kill $!; wait" EXIT
    for _ in $(seq 30); do "$@" 2>/dev/null && echo up && break; sleep 1; done
    """
    assert run_hardened(image, "sh", "-ec", script, "-", *image[1]["Healthcheck"]["Test"][1:]) == "up\n"


@pytest.mark.usefixtures("image")
def test_a_source_change_downloads_nothing(builder):
    (builder.context / "service/deepseek_search_mcp/added.py").write_text("")
    root, _ = builder.build("changed", within=NO_NETWORK)
    assert list(root.glob("opt/venv/lib/*/site-packages/deepseek_search_mcp/added.py"))


@pytest.mark.usefixtures("image")
def test_a_step_that_starts_over_keeps_its_downloads(builder):
    root, _ = builder.build("again", "--no-cache", "--target", "dependencies", within=NO_NETWORK)
    assert list(root.glob("opt/venv/lib/*/site-packages/mcp"))


def test_the_test_stage_passes_against_a_redis_outside_it(builder):
    image = builder.build("tests", "--target", "test")
    with RedisServer() as redis:
        printed = run_hardened(image, *image[1]["Cmd"], within=(), WITH_TMP="1", TEST_REDIS_URL=redis.url)
    assert " passed in " in printed.splitlines()[-1]
