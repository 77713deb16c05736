"""Real Firefox and WebKit. Every program is named by its path, so Selenium fetches none."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from selenium import webdriver
from selenium.webdriver.common.proxy import Proxy

from ..harness import ROOT
from .proxy import proxy_to

FIREFOX_FOLDER = ROOT / ".venv-firefox" / "bin"
# What geckodriver's own profile leaves on.
QUIET_FIREFOX = {
    "browser.region.network.url": "",
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def program(name, folder=None):
    path = shutil.which(name, path=folder)
    assert path, f"{name} is missing. `make test-engines` installs it."
    return path


@contextmanager
def display():
    """A screen of its own for each browser, and with it a clipboard."""
    command = [
        program("Xvfb"),
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1600x1200x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            yield f":{int(xvfb.stdout.readline())}"
        finally:
            xvfb.terminate()


def firefox(proxy, env):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", FIREFOX_FOLDER / "FirefoxApp")
    options.proxy = proxy
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    # Without this, a release build ignores services.settings.server.
    env = env | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    service = webdriver.FirefoxService(program("geckodriver", FIREFOX_FOLDER), env=env)
    return webdriver.Firefox(options, service)


def webkit(proxy, env):
    options = webdriver.WebKitGTKOptions()
    options.proxy = proxy
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
    return webdriver.WebKitGTK(options, service)


ENGINES = {"firefox": firefox, "webkit": webkit}


@contextmanager
def browser(engine, server):
    """A WebDriver that can reach `server.lan_url` and nothing else."""
    with proxy_to(server) as address, display() as screen, TemporaryDirectory() as home:
        proxy = Proxy({"httpProxy": address, "sslProxy": address})
        env = {"PATH": os.environ["PATH"], "HOME": home, "DISPLAY": screen, "LANG": "C.UTF-8"}
        with ENGINES[engine](proxy, env) as driver:
            driver.set_window_rect(0, 0, 1440, 1000)
            yield driver
