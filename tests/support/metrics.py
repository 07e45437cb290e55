"""One scrape of a service's metrics."""

from prometheus_client.parser import text_string_to_metric_families


class Metrics:
    def __init__(self, service):
        headers = {"Authorization": f"Bearer {service.env['MCP_METRICS_TOKEN']}", "Connection": "close"}
        self.text = service.http.get("/metrics", headers=headers).text
        self.samples = [sample for family in text_string_to_metric_families(self.text) for sample in family.samples]

    def __call__(self, name, **labels):
        return sum(s.value for s in self.samples if s.name == f"dsm_{name}" and labels.items() <= s.labels.items())
