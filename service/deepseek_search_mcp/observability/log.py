"""JSON lines of fixed fields on stderr. Nothing that a caller or DeepSeek wrote gets in."""

import json
import logging
import os
import sys
import traceback
import warnings
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO


class Log:
    def __init__(self, level: str, stream: TextIO | None = None) -> None:
        """`stream` replaces stderr."""
        self._stream = stream
        self._on = level != "off"
        self.wants_calls = level == "calls"

    def event(self, event: str, **fields: object) -> None:
        if self._on:
            time = datetime.now(UTC).isoformat(timespec="milliseconds")
            line = json.dumps({"time": time, "event": event, **fields}, ensure_ascii=False)
            (self._stream or sys.stderr).write(line + "\n")

    def exception(self, error: BaseException, **fields: object) -> None:
        """Logs the exception's type and code location, but not its message, which may quote input."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        frames = traceback.extract_tb(error.__traceback__)[-4:]
        where = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
        self.event("exception", type=type(error).__name__, where=where, **fields)

    def take_over_process(self) -> None:
        """Sends the messages of libraries and of the interpreter through this log, which drops their text."""
        logging.basicConfig(handlers=[LibraryErrorHandler(self)], level=logging.ERROR, force=True)
        warnings.simplefilter("ignore")
        sys.excepthook = lambda _type, error, _trace: self.exception(error)
        sys.unraisablehook = lambda lost: self.exception(lost.exc_value or lost.exc_type())


class LibraryErrorHandler(logging.Handler):
    """Reports that a library logged an error, and where, without its text."""

    def __init__(self, log: Log) -> None:
        super().__init__(logging.ERROR)
        self._master = os.getpid()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._log.exception(record.exc_info[1], source=record.name)
        elif record.name == "gunicorn.error" and record.process == self._master:  # The master sees no request.
            self._log.event("supervisor", message=record.getMessage())
        else:
            self._log.event("library_error", source=record.name, where=f"{record.filename}:{record.lineno}")
