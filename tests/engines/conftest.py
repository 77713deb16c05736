import pytest

from .browsers import ENGINES, browser
from .page import Page


@pytest.fixture(scope="session", params=ENGINES)
def driver(request, server):
    with browser(request.param, server) as running:
        yield running


@pytest.fixture
def page(driver, server):
    """Fails the test if the page reports an error."""
    page = Page(driver, server.lan_url)
    yield page
    faults = page.faults()
    page.forget()
    assert faults == []
