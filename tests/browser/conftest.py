import pytest
from playwright.sync_api import expect

from ..harness import WEBGL, chromium
from ..links import link
from .screen import Screen

# As patient as `Screen`, so that a busy machine fails nothing.
expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    with chromium(*WEBGL) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens pages over plain HTTP on a LAN name, and fails the test if one misbehaves."""
    screens = []

    def open_page(scenario=None, path="/", view=None, base=server.lan_url, before=None, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        screens.append(screen := Screen(context.new_page(), base))
        if before:
            before(screen.page)
        screen.page.goto(base + path + ("" if scenario is None else link(scenario, **view or {})))
        if path in ("/", "/embed") or path.startswith("/#"):
            screen.ready()
        return screen

    yield open_page
    for screen in screens:
        screen.page.context.close()
    assert [fault for screen in screens for fault in screen.faults] == []
