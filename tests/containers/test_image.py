"""The image by itself."""

import re
import tarfile

import pytest

from tests.support.checkout import SECRETS, copy_of_checkout

from .docker import docker, run
from .stack import Stack

PLANTED = b"zq-planted-" + b"secret"


@pytest.fixture(scope="module")
def stack(build_settings):
    """It is built and not started."""
    with copy_of_checkout() as folder, Stack(folder, build_settings) as stack:
        for name in SECRETS:
            (folder / name).parent.mkdir(exist_ok=True)
            with open(folder / name, "ab") as file:
                file.write(b"PLANTED=" + PLANTED + b"\n")
        stack.compose("build", "app")
        yield stack


def test_selftest_passes_with_no_network_a_read_only_root_and_no_capabilities(stack):
    lines = docker("run", "--rm", "--network", "none", "--read-only", "--cap-drop", "ALL", stack.image, "selftest")
    assert lines.startswith("ok   not root: user 65532")
    assert lines.endswith(" passed, 0 failed")


def test_the_health_checks_modules_are_compiled(stack):
    python = ("run", "--rm", "--read-only", "--entrypoint", "python", stack.image)
    printed = run("docker", *python, "-ISvc", "import http.client").stderr
    assert "http/__pycache__/client" in printed
    assert not re.search(r"code object from /\S+\.py\n", printed)


def test_a_saved_image_holds_no_secret_and_no_pip_and_loads_again(stack, tmp_path):
    docker("save", "--output", tmp_path / "image.tar", stack.image)
    names = []
    with tarfile.open(tmp_path / "image.tar") as image:
        for file in (image.extractfile(member) for member in image if member.isfile()):
            if not tarfile.is_tarfile(file):
                file.seek(0)
                assert PLANTED not in file.read()
                continue
            with tarfile.open(fileobj=file) as layer:
                for member in layer:
                    names.append(member.name)
                    assert not member.isfile() or PLANTED not in layer.extractfile(member).read()
    packages = {name.split("/")[-1] for name in names if name.startswith("opt/venv/lib/") and name.count("/") == 5}
    assert {"deepseek_search_mcp", "mcp"} <= packages
    assert not packages & {"pip", "setuptools", "pytest"}

    assert stack.image in docker("load", "--input", tmp_path / "image.tar")


def test_no_secret_is_in_the_build_context(stack, build_settings):
    recipe = f"FROM {build_settings['PYTHON_IMAGE']}\nCOPY . /context\n"
    docker("build", "--tag", f"{stack.project}-test", "--file", "-", stack.folder, stdin=None, input=recipe)
    files = docker("run", "--rm", "--workdir", "/context", f"{stack.project}-test", "find", ".").split()
    assert "./pyproject.toml" in files
    assert not {f"./{name}" for name in SECRETS} & set(files)


def test_a_build_that_starts_over_keeps_its_downloads(stack):
    """A new index makes the step run again, and this one does not answer."""
    done = stack.run("docker", "compose", "build", "app", env={"PIP_INDEX_URL": "http://127.0.0.1:9/"})
    assert "Downloading" not in done.stdout + done.stderr
