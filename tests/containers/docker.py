"""Running commands, and the base images and package index that every build needs."""

import contextlib
import os
import re
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.programs import ROOT
from tests.support.service import clean_environment

FIRST_RELEASE, SECOND_RELEASE = "e7ccd1b", "39f1390"
OFFICIAL_IMAGES = {
    "PYTHON_IMAGE": "python:3.12-slim",
    "NGINX_IMAGE": "nginx:1.30-alpine",
    "REDIS_IMAGE": "redis:7.4-alpine",
}
# Compose prefers a variable to a line in .env, so one of these could aim a test at a real deployment.
_OVERRIDES = ("COMPOSE_", "APP_", "STACK_", "MONITOR_", "PIP_", "PUBLIC_HOST", *OFFICIAL_IMAGES)


def unique_name(kind):
    return f"dsm-test-{kind}-{secrets.token_hex(4)}"


def environment():
    return {name: value for name, value in clean_environment().items() if not name.startswith(_OVERRIDES)}


def run(*command, check=True, env=None, **options):
    options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL, "timeout": 600} | options
    done = subprocess.run(command, env=environment() | (env or {}), **options)
    assert not check or done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def docker(*arguments, **options):
    return run("docker", *arguments, **options).stdout.strip()


@contextlib.contextmanager
def container(*arguments):
    """A container that runs in the background. Gives its id."""
    name = unique_name("helper")
    try:
        yield docker("run", "--detach", "--init", "--name", name, *arguments)
    finally:
        docker("rm", "--force", "--volumes", name, check=False)


@contextlib.contextmanager
def build_settings():
    """The lines of .env that name the base images and the package index."""
    with contextlib.ExitStack() as cleanup:
        names = {setting: unique_name(setting.split("_")[0].lower()) for setting in OFFICIAL_IMAGES}
        cleanup.callback(docker, "image", "rm", *names.values(), check=False)
        if _pull_official_images(names):
            yield names | {name: os.environ.get(name, "") for name in ("PIP_INDEX_URL", "PIP_TRUSTED_HOST")}
        else:
            run(ROOT / "tests/containers/build-stand-ins", *names.values())
            address = cleanup.enter_context(_package_index(names["PYTHON_IMAGE"]))
            yield names | {"PIP_INDEX_URL": f"http://{address}:8000/", "PIP_TRUSTED_HOST": address}


def _pull_official_images(names):
    """Gives each image a second name, for this run. Returns False if no registry answers."""
    for setting, image in OFFICIAL_IMAGES.items():
        image = os.environ.get(setting) or image
        was_here = docker("image", "ls", "--quiet", image)
        if run("docker", "pull", image, check=False).returncode != 0:
            return False
        docker("tag", image, names[setting])
        if not was_here:
            docker("image", "rm", image)
    return True


@contextlib.contextmanager
def _package_index(python_image):
    """Serves the locked wheels over plain HTTP, from a container that builds can reach. Gives its address."""
    wheels = ROOT / ".tools/wheels"
    locks = [path.read_text() for path in ROOT.glob("ops/*.lock")]
    locks += [
        run("git", "show", f"{release}:ops/requirements{kind}.lock", cwd=ROOT).stdout
        for release in (FIRST_RELEASE, SECOND_RELEASE)
        for kind in ("", "-build")
    ]
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--python-version=3.12"]
    with tempfile.TemporaryDirectory(prefix="dsm-index-") as folder:
        index = Path(folder)
        for lock in locks:
            (index / "lock").write_text(lock)
            command = [*download, "--quiet", "--dest", wheels, "-r", index / "lock"]
            if run(*command, "--no-index", "--find-links", wheels, check=False).returncode != 0:
                subprocess.run(command, check=True)
        for wheel in wheels.iterdir():
            project = index / re.sub(r"[_.]+", "-", wheel.name.split("-")[0]).lower()
            project.mkdir(exist_ok=True)
            (project / wheel.name).write_bytes(wheel.read_bytes())
        serve = ("python", "-m", "http.server", "--directory", "/index")
        with container("--volume", f"{index}:/index:ro", python_image, *serve) as server:
            yield docker("inspect", "--format", "{{.NetworkSettings.Networks.bridge.IPAddress}}", server)
