"""A small client for Tavily's routes."""

from .client import Client

MARK = "zqmarker"
PAGE = "https://example.com/"


class Tavily:
    def __init__(self, service, profile="alice"):
        self.service, self.profile = service, profile

    async def post(self, route, body, **options):
        return await Client(f"{self.service.url}/{route}", self.profile).send(body, **options)

    async def search(self, query="widgets", **fields):
        return await self.post("search", {"query": query, **fields})

    async def extract(self, *paths, **fields):
        return await self.post("extract", {"urls": [PAGE + path for path in paths], **fields})


def sent(fake):
    return [request["body"] for request in fake.ask("seen")["seen"]]


def assert_error(answer, status, outcome):
    assert (answer.status, answer.outcome) == (status, outcome)
    assert (list(answer.json), list(answer.json["detail"])) == (["detail"], ["error"])
    assert MARK not in answer.body.decode()
