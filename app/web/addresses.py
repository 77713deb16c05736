"""The address at which a room reaches this server, where the server can know it."""

import ipaddress
import os
from pathlib import Path
from typing import Any

import ifaddr

from .settings import Settings

_VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "cni", "podman")


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback


def _in_container() -> bool:
    return "DESCENT_LAB_IN_CONTAINER" in os.environ or Path("/.dockerenv").exists()


def lan_addresses() -> list[str]:
    adapters = [
        each for each in ifaddr.get_adapters() if not each.name.startswith(_VIRTUAL_ADAPTERS)
    ]
    found = [
        ipaddress.ip_address(ip.ip)
        for adapter in adapters
        for ip in adapter.ips
        if isinstance(ip.ip, str)
    ]
    return [
        str(address) for address in found if not address.is_loopback and not address.is_link_local
    ]


def addresses(settings: Settings, asked_as: str) -> dict[str, Any]:
    """`urls` is empty where the browser's own address is the right one, or none is known."""
    if settings.public_url:
        return {"source": "setting", "urls": [settings.public_url.rstrip("/") + "/"]}
    if not is_loopback(asked_as) and asked_as != "0.0.0.0":
        return {"source": "browser", "urls": []}
    if _in_container():
        # A container's own addresses mean nothing to the room.
        return {"source": "container", "urls": []}
    if is_loopback(settings.host):
        return {"source": "loopback", "urls": []}
    hosts = lan_addresses() if settings.host in ("0.0.0.0", "::") else [settings.host]
    return {"source": "network", "urls": [f"http://{host}:{settings.port}/" for host in hosts]}
