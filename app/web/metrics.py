"""Prometheus metrics, summed over the workers."""

import os

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

REQUESTS = Counter("descent_lab_requests", "Requests answered.", ["route", "status"])
SECONDS = Histogram(
    "descent_lab_request_seconds",
    "Time from a request's headers to the end of its reply.",
    ["route"],
    buckets=(0.002, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
SHED = Counter("descent_lab_shed", "Requests refused because a queue was full.", ["queue"])
ABANDONED = Counter("descent_lab_abandoned", "Jobs stopped because their client left.")


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)
    return generate_latest(registry)
