"""Runs the app under gunicorn, with uvicorn workers."""

import asyncio
import ctypes
import gc
import logging
import math
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import httpx
import sniffio
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from uvicorn_worker import UvicornWorker

from . import __version__
from .config.secret import ConfigError
from .config.settings import Settings
from .deepseek.proxy import proxy_for
from .observability.log import Log

if TYPE_CHECKING:
    from .app import App

# Longer than nginx keeps its idle connections to the app, so that nginx is always the one to close them.
KEEPALIVE_SECONDS = 75


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS: ClassVar[dict[str, Any]] = {
        "loop": "uvloop",
        "http": "httptools",
        "ws": "none",
        "lifespan": "on",
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
    }

    def handle_exit(self, *_: object) -> None:
        """The master passes Ctrl-C on as SIGQUIT, which uvicorn would not hear."""
        signal.raise_signal(signal.SIGTERM)


class GunicornLog(Logger):  # type: ignore[misc]
    def setup(self, cfg: object) -> None:
        """The worker class hands these handlers on to uvicorn."""
        self.loglevel = logging.ERROR
        self.error_log.setLevel(self.loglevel)
        self.error_log.handlers = list(logging.getLogger().handlers)


class Master(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: object, options: dict[str, object]) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return self._app


def serve(settings: Settings, warnings: list[str], on_listening: Callable[[str], None] = lambda url: None) -> None:
    """Makes this process the gunicorn master. It never returns: the master and the workers end by SystemExit."""
    proxy_for(httpx.URL(settings.base_url))  # An invalid proxy variable stops the start here.
    listener = _listen(*settings.bind)
    url = _url(listener, settings.path)
    scratch = _scratch_folder()
    if settings.metrics_token:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch
    from .app import App  # prometheus_client reads that variable when it is imported

    log = Log(settings.log)
    log.take_over_process()
    sys.setswitchinterval(0.0005)  # while a thread ranks a page, the loop waits this long after each system call

    def when_ready(_: object) -> None:
        store = "redis" if settings.redis_url else "embedded: limits and usage reset on restart"
        log.event("started", version=__version__, url=url, workers=settings.workers, store=store)
        for warning in filter(None, [settings.deadline_warning, *warnings]):
            log.event("warning", message=warning)
        on_listening(url)

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": settings.workers,
        "worker_class": Worker,
        "logger_class": GunicornLog,
        "keepalive": KEEPALIVE_SECONDS,
        "graceful_timeout": math.ceil(settings.deadline_seconds) + 5,
        "worker_tmp_dir": scratch,
        "control_socket_disable": True,
        "when_ready": when_ready,
        "on_exit": lambda _: shutil.rmtree(scratch, ignore_errors=True),
    }
    Master(App(settings, log, Path(scratch), on_started=_prepare_worker), options).run()


def _prepare_worker(app: "App") -> None:
    _return_large_blocks_when_freed()
    sniffio.thread_local.name = "asyncio"  # Otherwise the MCP SDK works that out dozens of times in each call.
    gc.freeze()  # Otherwise each full collection walks every imported module.
    gc.set_threshold(10_000)  # A call leaves no cycles, so frequent collections would only walk the waiting calls.

    # uvicorn tells an app about a shutdown only after its requests have ended, which is too late for a queue.
    loop, uvicorn_handler = asyncio.get_running_loop(), signal.getsignal(signal.SIGTERM)

    def on_sigterm(number: int, frame: object) -> None:
        loop.call_soon_threadsafe(app.drain)
        if callable(uvicorn_handler):
            uvicorn_handler(number, None)

    signal.signal(signal.SIGTERM, on_sigterm)


def _return_large_blocks_when_freed() -> None:
    """By default glibc keeps freed pages of text for reuse, in each thread. Under load that wasted 50 MB."""
    trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
    with suppress(AttributeError):  # Other C libraries have no such setting.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_threshold, 2**20)
        mallopt(trim_threshold, 4 * 2**20)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise ConfigError(f"MCP_BIND: cannot listen there ({cause}); free the port, or choose another.") from None


def _url(listener: socket.socket, path: str) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{path}"


def _scratch_folder() -> str:
    """For the workers' heartbeats, counters and alert markers. A container with a read-only root still has /dev/shm."""
    try:
        return tempfile.mkdtemp(prefix="dsm-", dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)
    except OSError:
        raise ConfigError("TMPDIR: no folder for temporary files is writable; name one, or mount a tmpfs.") from None
