import pytest

from tests.support.checkout import copy_of_checkout

from . import docker
from .stack import Stack


@pytest.fixture(scope="session")
def build_settings(pytestconfig):
    with docker.build_settings() as settings:
        is_stand_in = "conda-meta" in docker.docker("run", "--rm", settings["PYTHON_IMAGE"], "ls", "/usr/local")
        pytestconfig.base_images = "stand-ins, because no registry answers" if is_stand_in else "the official ones"
        yield settings


@pytest.fixture(scope="module")
def stack(build_settings, request):
    """A running stack. A module's SETTINGS are lines of its .env."""
    with (
        copy_of_checkout() as folder,
        Stack(folder, build_settings, **getattr(request.module, "SETTINGS", {})) as stack,
    ):
        stack.install()
        yield stack


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.line(f"Base images: {getattr(config, 'base_images', 'none were used')}.")
