"""State that the browser keeps, encrypted, so that any replica can serve any request."""

from base64 import urlsafe_b64encode
from dataclasses import dataclass
from hashlib import sha256
from itertools import count, takewhile
from typing import Generic, TypeVar

from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response
from pydantic import BaseModel, ValidationError

from agentguard.errors import InvalidInputError

T = TypeVar("T", bound=BaseModel)

_PIECE_BYTES, _PIECES = (
    3900,
    4,
)  # a browser drops a cookie of over 4 KiB, and a token with many groups is more


@dataclass(frozen=True)
class SealedCookie(Generic[T]):
    name: str
    kind: type[T]
    secret: str

    def read(self, request: Request) -> T | None:
        sealed = "".join(request.cookies[name] for name in self._sent(request))
        try:
            return self.kind.model_validate_json(self._cipher.decrypt(sealed.encode()))
        except (InvalidToken, ValidationError):
            return None

    def write(self, request: Request, response: Response, value: T, seconds: int) -> None:
        sealed = self._cipher.encrypt(value.model_dump_json().encode()).decode()
        pieces = [sealed[at : at + _PIECE_BYTES] for at in range(0, len(sealed), _PIECE_BYTES)]
        if len(pieces) > _PIECES:
            raise InvalidInputError(
                f"Your sign-in does not fit {_PIECES} cookies",
                fix="Have the ID token list fewer groups, or use `kubectl agentguard console`.",
            )
        for number, piece in enumerate(pieces):
            _set(response, self._piece(number), piece, seconds)
        for left_over in self._sent(request)[len(pieces) :]:
            _set(response, left_over, "", 0)

    def clear(self, request: Request, response: Response) -> None:
        for name in self._sent(request):
            _set(response, name, "", 0)

    def _piece(self, number: int) -> str:
        return f"__Host-agentguard-{self.name}-{number}"  # no other host of the domain can set such a one

    def _sent(self, request: Request) -> list[str]:
        return list(takewhile(request.cookies.__contains__, map(self._piece, count())))

    @property
    def _cipher(self) -> Fernet:
        """Each name has its own key, so no cookie passes for another, or for another version's."""
        return Fernet(urlsafe_b64encode(sha256(f"v1 {self.name} {self.secret}".encode()).digest()))


def _set(response: Response, name: str, value: str, seconds: int) -> None:
    # Not `strict`: the way back from the provider is a navigation from another site.
    response.set_cookie(name, value, max_age=seconds, secure=True, httponly=True, samesite="lax")
