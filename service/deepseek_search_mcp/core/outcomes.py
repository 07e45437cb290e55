"""Every way in which a request can end.

An entry has the meaning, the bill and what it shows about DeepSeek. Each API has its own statuses, and its own words
where a message names one of its fields.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum


class Billing(StrEnum):
    BILLED = "billed"
    UNKNOWN = "unknown"  # DeepSeek may have billed the call, so it stays charged.
    FREE = "free"
    CACHED = "cached"


class Health(StrEnum):
    """What a call showed about DeepSeek. The circuit breaker counts these."""

    UP = "up"
    DOWN = "down"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Definition:
    text: str
    is_error: bool = True  # False if the service did its part, even if there is nothing to show.
    billing: Billing = Billing.FREE  # It applies only to a call that was admitted.
    health: Health = Health.UNKNOWN


class Outcome(Enum):
    def __init__(self, definition: Definition) -> None:
        self.word = self._name_.lower()  # As in the X-MCP-Outcome header, the log and the metrics.
        self.text = definition.text
        self.is_error = definition.is_error
        self.billing = definition.billing
        self.health = definition.health

    @classmethod
    def from_word(cls, word: str) -> "Outcome | None":
        return next((outcome for outcome in cls if outcome.word == word), None)

    # The call was served.
    OK = Definition(text="Served.", is_error=False, billing=Billing.BILLED, health=Health.UP)
    CACHED = Definition(text="Served from the cache.", is_error=False, billing=Billing.CACHED)
    RESCUED = Definition(text="Served from the page text of an earlier search.", is_error=False)

    # There is nothing to show. These are not errors, because three errors in a row make Hermes block both tools.
    NO_HITS = Definition(
        text="No results. Try fewer or different words, or remove an operator. after: and before: need full dates.",
        health=Health.UP,
        is_error=False,
    )
    PAGE_DENIED = Definition(
        text="DeepSeek's policy does not allow fetching this page. Try another source.", is_error=False
    )
    PAGE_UNREADABLE = Definition(
        text="The page could not be read: it is missing, it blocks crawlers, or it is a PDF or another non-text file. "
        "Try another source.",
        is_error=False,
    )
    PAGE_FAILED = Definition(
        text="The page could not be read: its host may not exist. Check the URL, or try another source.", is_error=False
    )
    PAGE_SLOW = Definition(
        text="The page could not be read: its site was too slow. Try another source.", is_error=False
    )
    PAGE_TIMEOUT = Definition(
        text="The page could not be read in time. Try another source.", is_error=False, billing=Billing.UNKNOWN
    )
    PAGE_EMPTY = Definition(text="The page has no readable text. Try another source.", is_error=False, health=Health.UP)
    PAGE_WALL = Definition(
        text="The site showed a captcha, a login wall or a JavaScript shell instead of the page.",
        is_error=False,
        billing=Billing.BILLED,
        health=Health.UP,
    )
    PAGE_TOO_LARGE = Definition(
        text="The page is too large to read. Look for a page with only the part that you need.",
        is_error=False,
        billing=Billing.UNKNOWN,
    )

    CALLER_TIMEOUT = Definition(
        text="The page did not arrive within the request's time-out. Try again, or allow more time.", is_error=False
    )

    # The call was refused, and nothing was sent to DeepSeek.
    BAD_ARGUMENT = Definition(text="Bad argument. {rules} A correct call looks like this: {example}")
    TOOL_NOT_ALLOWED = Definition(text="This profile may not use {tool}. Only the operator can change that.")
    PAUSED = Definition(text="This profile is paused, so nothing was sent. Only the operator can resume it.")
    SITE_NOT_ALLOWED = Definition(
        text="The operator's site policy does not allow this site, so nothing was fetched. Try another source.",
        is_error=False,
    )
    RATE_LIMITED = Definition(
        text="Rate limit: this profile may make {limit} requests a minute. Try again in {retry_after} s."
    )
    QUEUE_TIMEOUT = Definition(
        text="The service is busy: the call could not start within the queue limit of {seconds:g} s. "
        "Try again in a few seconds."
    )
    SERVICE_BUDGET = Definition(text="The service's {period} budget of {budget} is spent. It renews at {renews}.")
    GROUP_BUDGET = Definition(text="Your group's {period} budget of {budget} is spent. It renews at {renews}.")
    PROFILE_BUDGET = Definition(text="This profile's {period} budget of {budget} is spent. It renews at {renews}.")
    REDIS_DOWN = Definition(
        text="The service cannot check its limits because Redis is unavailable, so nothing was sent. "
        "Try again shortly. If this continues, the operator must fix Redis."
    )
    BREAKER_OPEN = Definition(
        text="DeepSeek has failed several times in a row, so {tool} is paused. Nothing was sent or charged. "
        "Try again in {retry_after} s."
    )
    SHUTTING_DOWN = Definition(text="The service is restarting, so nothing was sent. Try again in a few seconds.")
    REVOKED = Definition(
        text="This token was revoked while the call waited, so nothing was sent. Ask the operator for a new one."
    )
    HUNG_UP = Definition(text="The caller disconnected before the call was sent.")
    SHARED_CALL_LOST = Definition(
        text="This call waited for an identical call, whose result never arrived. Call again to send a new request."
    )

    # DeepSeek failed, or refused the request.
    KEY_REFUSED = Definition(text="DeepSeek refused the service's API key. The operator must replace it.")
    NO_BALANCE = Definition(text="The DeepSeek account has no balance. The operator must top it up.")
    UPSTREAM_REJECTED = Definition(
        text="DeepSeek rejected the request as invalid. Change the arguments, or tell the operator."
    )
    UPSTREAM_THROTTLED = Definition(
        text="DeepSeek is throttling requests from this account or to this site. Try again in a few seconds."
    )
    UPSTREAM_UNREACHABLE = Definition(
        text="DeepSeek could not be reached. Try again. If this continues, the operator must check the network.",
        health=Health.DOWN,
    )
    UPSTREAM_BLOCKED = Definition(
        text="A firewall or proxy between the service and DeepSeek refused the request. This says nothing about the "
        "page or the search. If other calls fail in the same way, the operator must check the network."
    )
    UPSTREAM_FAILED = Definition(
        text="DeepSeek failed to answer. Try again later. If this continues, tell the operator."
    )
    UPSTREAM_TIMEOUT = Definition(
        text="DeepSeek did not answer in time. Try again later.", billing=Billing.UNKNOWN, health=Health.DOWN
    )
    UPSTREAM_MALFORMED = Definition(
        text="DeepSeek's reply was incomplete or malformed. Try again. If this continues, tell the operator.",
        health=Health.DOWN,
        billing=Billing.UNKNOWN,
    )
    UPSTREAM_TOO_LARGE = Definition(
        text="DeepSeek's reply was too large. Ask for fewer hits, or ask the operator to raise "
        "DEEPSEEK_MAX_RESPONSE_BYTES.",
        billing=Billing.UNKNOWN,
    )

    # The request was refused before it reached a tool.
    NOT_FOUND = Definition(text="No such path. Use the exact URL that the operator gave, with nothing appended.")
    BAD_HOST = Definition(text="This Host is not allowed. The operator must add it to MCP_ALLOWED_HOSTS.")
    BAD_ORIGIN = Definition(text="This Origin is not allowed. The operator must add it to MCP_ALLOWED_ORIGINS.")
    NO_TOKEN = Definition(
        text="The request has no Authorization header. Send your token in it, and check that no proxy removes it."
    )
    BAD_TOKEN = Definition(
        text="The token is wrong, expired or revoked, or its scheme is not 'Bearer'. If the client reads it from an "
        "environment variable, check that the variable is set. Otherwise, ask the operator for a new token."
    )
    NOT_READY = Definition(text="The service's tokens file or key file is invalid. The operator must fix it.")
    BAD_METHOD = Definition(text="This path does not accept this method.")
    BODY_TOO_LARGE = Definition(text="The request body is over the size limit. Send shorter arguments.")
    BODY_TIMEOUT = Definition(text="The request body was still incomplete after 10 s. Send the whole body at once.")
    BAD_CONTENT_TYPE = Definition(text="Send the body with Content-Type: application/json.")
    BAD_JSON = Definition(text="The body must be JSON in UTF-8, nested at most 32 levels deep.")
    BAD_ENVELOPE = Definition(text="The body is not a message of this protocol.")
    BAD_VERSION = Definition(text="Unsupported protocol version.")
    UNKNOWN_METHOD = Definition(text="Unknown method.")
    UNKNOWN_TOOL = Definition(text="Unknown tool. Use search or fetch.")
    BAD_PARAMS = Definition(text="The parameters are invalid for this method.")
    INTERNAL_ERROR = Definition(
        text="The service had an internal error. Its log shows the operator where it happened.", billing=Billing.UNKNOWN
    )
