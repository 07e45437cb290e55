import json
import logging

from deepseek_search_mcp.observability.log import LibraryErrorHandler, Log


def test_an_exception_is_logged_by_type_and_place_alone(capsys):
    logger = logging.Logger("library")
    logger.addHandler(LibraryErrorHandler(Log("errors")))
    try:
        raise ExceptionGroup("zq", [KeyError("zq")])
    except ExceptionGroup:
        logger.exception("zq")
    try:
        int("zq")
    except ValueError:
        logger.exception("zq %s", "zq")
    logger.error("zq")
    output = capsys.readouterr().err
    grouped, plain, bare = map(json.loads, output.splitlines())
    assert (grouped["type"], plain["type"], bare["event"]) == ("KeyError", "ValueError", "library_error")
    assert plain["where"][0].startswith("observability/test_log.py:")
    assert "zq" not in output
