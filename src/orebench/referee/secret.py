"""The master secret, and everything that is derived from it by a keyed hash."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from orebench.referee.errors import UserError


@dataclass(frozen=True)
class Secret:
    """256 bits. Knowing what was derived for one purpose tells nothing about the rest."""

    value: bytes = field(repr=False)

    @classmethod
    def generate(cls) -> Self:
        return cls(secrets.token_bytes(32))

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise UserError(f"Cannot read the secret in {path}: {error.strerror}.") from error
        if not re.fullmatch("[0-9a-fA-F]{64}", text):
            raise UserError(
                f"{path} must hold a secret of 64 hexadecimal digits. To make one: openssl rand -hex 32"
            )
        return cls(bytes.fromhex(text))

    @property
    def commitment(self) -> str:
        """The SHA-256 of its 64 hexadecimal digits. Published at the start, it binds the organiser."""
        return hashlib.sha256(self.value.hex().encode()).hexdigest()

    def derive(self, *purpose: str | int) -> Self:
        value = self.value
        for part in purpose:
            value = hmac.digest(value, str(part).encode(), "sha256")
        return type(self)(value)

    def for_round(self, name: str) -> Self:
        return self.derive("round", name)

    def number(self, *purpose: str | int, bits: int = 256) -> int:
        return int.from_bytes(self.derive(*purpose).value) >> (256 - bits)


PRACTICE = Secret(bytes(32))
"""The master secret of rehearsals. It also gives what is public in an open round."""
