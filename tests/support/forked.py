"""The real server, started from a process that has already imported the libraries. That saves seconds each time."""

import multiprocessing
import os
import subprocess
import sys

from .service import Service

_LIBRARIES = ["aiohttp", "fakeredis", "gunicorn.app.base", "mcp", "typer", "uvicorn_worker"]
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([*_LIBRARIES, __name__])


def _run_command(arguments, env, log_path):
    from deepseek_search_mcp.cli.main import main

    os.setsid()
    os.environ.clear()
    os.environ.update(env)
    with open(log_path, "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.argv[1:] = arguments
    main()


class _Process:
    """The part of subprocess.Popen that the tests use."""

    def __init__(self, *arguments):
        self._process = _forks.Process(target=_run_command, args=arguments)
        self._process.start()
        self.pid, self.terminate = self._process.pid, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("serve", seconds)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkedService(Service):
    def _launch(self, arguments, env):
        if "PYTHONPATH" in self.env:  # Another release needs an interpreter of its own.
            return super()._launch(arguments, env)
        (self.folder / "log").touch()
        return _Process(arguments, env, self.folder / "log")
