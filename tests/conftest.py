import pytest
from hypothesis import settings

from .harness import Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with Server("--workers", 1) as running:
        yield running


@pytest.fixture
def post(server):
    def send(route, body, status=200):
        reply = server.client.post(f"/api/v1/{route}", json=body)
        assert reply.status_code == status, reply.text
        return reply.json()

    return send
