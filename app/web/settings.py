"""The server's settings. Workers are separate processes, so they receive them by environment."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Self

_VARIABLE = "_DESCENT_LAB_SETTINGS"


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    lessons: str | None = None
    public_url: str | None = None
    root_path: str = ""
    cors_origins: tuple[str, ...] = ()

    def publish(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def published(cls) -> Self:
        return cls(**json.loads(os.environ.get(_VARIABLE, "{}")))
