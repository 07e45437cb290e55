"""How a request can end. One entry decides the text, `isError`, the status, the bill, the log and the metric."""

from enum import Enum, StrEnum


class Billing(StrEnum):
    BILLED = "billed"
    UNKNOWN = "unknown"  # may have been billed, so it stays charged
    FREE = "free"
    CACHED = "cached"


class Outcome(Enum):
    """The lower-case name is the word in `X-MCP-Outcome`.

    Hermes replays a call whose error says "connection closed", "session expired" or the like, and blanks the word
    after "Bearer": no text here has either.
    """

    def __init__(
        self, text: str, status: int = 200, code: int = -32600, error: bool = True, billing: str = "free"
    ) -> None:
        self.text = text
        self.status = status
        self.code = code  # JSON-RPC's, where the reply is not a tool result
        self.is_error = error
        self.billing = Billing(billing)

    @property
    def word(self) -> str:
        return self.name.lower()

    # Served
    OK = "Served.", 200, 0, False, "billed"
    CACHED = "Served from the cache.", 200, 0, False, "cached"
    RESCUED = "Served from the page text of an earlier search.", 200, 0, False

    # Nothing to show. Not errors, because three errors in a row make Hermes block both tools.
    NO_HITS = (
        "No results. Try fewer or other words, or drop an operator; after: and before: need full dates.",
        *(200, 0, False),
    )
    PAGE_DENIED = "DeepSeek's policy does not allow fetching this page. Try another source.", 200, 0, False
    PAGE_UNREADABLE = (
        "The page could not be read: it is missing, blocks crawlers, or is a PDF or another non-text file. "
        "Try another source, or search for it with need_content.",
        *(200, 0, False),
    )
    PAGE_FAILED = ("The page could not be read: its host may not exist. Check the URL or try another.", 200, 0, False)
    PAGE_SLOW = "The page could not be read: its site was too slow. Try another source.", 200, 0, False
    PAGE_TIMEOUT = "The page could not be read in time. Try another source.", 200, 0, False, "unknown"
    PAGE_EMPTY = ("The page has no readable text. Try another source, or search with need_content.", 200, 0, False)
    PAGE_TOO_LARGE = (
        "The page is too large to read. Try a page for one section of it, or search with need_content.",
        *(200, 0, False, "unknown"),
    )

    # Refused by a tool or a limit
    BAD_ARGUMENT = "Bad argument. {rules}"
    RATE_LIMITED = ("Rate limit: this profile may make {limit} requests a minute. Try again in {wait} s.", 429, -32000)
    QUEUE_TIMEOUT = "Busy: no turn came within the queue limit of {seconds:g} s. Try again in a few seconds."
    SERVICE_BUDGET = "The service's daily budget of {budget} is spent. It renews at {renews}."
    PROFILE_BUDGET = "This profile's daily budget of {budget} is spent. It renews at {renews}."
    REDIS_DOWN = (
        "The service cannot check its limits because Redis is unavailable, so nothing was sent. "
        "Try again shortly; if it lasts, the operator must mend Redis."
    )
    SHUTTING_DOWN = "The service is restarting, so nothing was sent. Try again in a few seconds."
    REVOKED = "This token was revoked while the call waited, so nothing was sent. Ask the operator for a new one."
    HUNG_UP = "The caller left before the call was sent."
    SHARED_CALL_LOST = "This call joined an identical one whose result never came. Call again to send a new one."

    # DeepSeek's faults
    KEY_REFUSED = "DeepSeek refused the service's API key. The operator must replace it."
    NO_BALANCE = "The DeepSeek account has no balance. The operator must top it up."
    UPSTREAM_REJECTED = "DeepSeek rejected the request as invalid. Change the arguments, or tell the operator."
    UPSTREAM_THROTTLED = "DeepSeek is throttling the account or this site. Try again in a few seconds."
    UPSTREAM_UNREACHABLE = "DeepSeek could not be reached. Try again; if it lasts, the operator must check the network."
    UPSTREAM_FAILED = "DeepSeek failed to answer. Try again later; if it lasts, tell the operator."
    UPSTREAM_TIMEOUT = "DeepSeek did not answer in time. Try again later.", 200, 0, True, "unknown"
    UPSTREAM_MALFORMED = (
        "DeepSeek's reply was incomplete or malformed. Try again; if it lasts, tell the operator.",
        *(200, 0, True, "unknown"),
    )
    UPSTREAM_TOO_LARGE = (
        "DeepSeek's reply was too large. Ask for fewer hits, or have the operator raise DEEPSEEK_MAX_RESPONSE_BYTES.",
        *(200, 0, True, "unknown"),
    )

    # Refused at the gate
    NOT_FOUND = "No such path. Use the exact URL that the operator gave, with nothing appended.", 404
    BAD_HOST = "This Host is not allowed. The operator must add it to MCP_ALLOWED_HOSTS.", 421
    BAD_ORIGIN = "This Origin is not allowed. The operator must add it to MCP_ALLOWED_ORIGINS.", 403
    NO_TOKEN = ("No Authorization header arrived. Send your token in it, and check that no proxy drops it.", 401)
    BAD_TOKEN = (
        "The token is wrong, expired or revoked, or its scheme is not 'Bearer'. If the client takes it from an "
        "environment variable, check that the variable is set; else ask the operator for a new token.",
        401,
    )
    NOT_READY = "The service's tokens file or key file is invalid. The operator must mend it.", 503, -32000
    BAD_METHOD = "Only POST is served here: use MCP's Streamable HTTP transport.", 405
    BODY_TOO_LARGE = "The request body is over the size limit. Send shorter arguments.", 413
    BODY_TIMEOUT = "The request body did not arrive whole within 10 s. Send it at once.", 408
    BAD_CONTENT_TYPE = "Send the body with Content-Type: application/json.", 400
    BAD_JSON = "The body must be JSON in UTF-8, nested at most 32 deep.", 400, -32700
    BAD_ENVELOPE = "The body must be one JSON-RPC 2.0 message, not a batch, with a string or integer id.", 400
    BAD_VERSION = "Unsupported protocol version. Use initialize, with 2025-11-25 or earlier.", 400
    UNKNOWN_METHOD = "Unknown method. Use initialize, ping, tools/list or tools/call.", 200, -32601
    UNKNOWN_TOOL = "Unknown tool. Use search or fetch.", 200, -32602
    BAD_PARAMS = "Invalid params for this method. See the MCP specification for their shape.", 200, -32602
    INTERNAL_ERROR = ("The service failed. The operator can find the place in its log.", 500, -32603, True, "unknown")


class ServiceError(Exception):
    """Ends a request with an outcome. `details` fill its text, and never come from the request."""

    def __init__(self, outcome: Outcome, **details: object) -> None:
        super().__init__(outcome.word)
        self.outcome = outcome
        self.text = outcome.text.format(**details)
