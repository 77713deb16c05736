"""The link format, written a second time from its description in docs/playground.md."""

import base64
import json
import zlib


def link(scenario, **view):
    packed = zlib.compress(json.dumps({"scenario": scenario, "view": view}).encode())
    return "#v1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def unlink(url):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(url.partition("#v1.")[2] + "==")))
