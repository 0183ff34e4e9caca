"""The OpenID provider: the authorization code flow, with PKCE."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from pydantic import BaseModel

from agentguard.errors import InvalidInputError, NotPermittedError, UnavailableError

_SECONDS = 15
_ADMINISTRATOR = "If it happens again, ask an administrator to check the chart's `console.oidc`."


@dataclass(frozen=True)
class Registration:
    """The console, as the provider knows it."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    """Empty for a public client."""
    scopes: str
    ca_file: str | None = None


class Challenge(BaseModel):
    """What ties the provider's answer to the browser that asked."""

    state: str
    nonce: str
    code_verifier: str


class Provider:
    def __init__(self, registration: Registration, redirect_uri: str) -> None:
        self._issuer, self._redirect_uri = registration.issuer, redirect_uri
        try:
            trust = ssl.create_default_context(cafile=registration.ca_file)
        except OSError:
            raise InvalidInputError(
                "holds no certificate", place="console.oidc.caConfigMap", fix="Put one in `ca.crt`, as PEM."
            ) from None
        self._client = OAuth().register(
            "provider",
            client_id=registration.client_id,
            client_secret=registration.client_secret or None,
            server_metadata_url=f"{registration.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *registration.scopes.split()])),
                "code_challenge_method": "S256",
                "verify": trust,
                "timeout": _SECONDS,
            },
        )

    async def begin(self, *, afresh: bool) -> tuple[str, Challenge]:
        """Where to send the browser. `afresh` has the provider ask even one whom it still knows."""
        with self._worded_failures():
            asked = await self._client.create_authorization_url(
                self._redirect_uri, **({"prompt": "login"} if afresh else {})
            )
        return asked["url"], Challenge.model_validate(asked)

    async def redeem(self, code: str, challenge: Challenge) -> tuple[str, int]:
        """The ID token, verified, and when it expires."""
        with self._worded_failures():
            tokens = await self._client.fetch_access_token(
                self._redirect_uri, code=code, code_verifier=challenge.code_verifier
            )
            claims = await self._client.parse_id_token(
                tokens, nonce=challenge.nonce, claims_options={"iss": {"values": [self._issuer]}}
            )
        if not claims:
            raise NotPermittedError(f"{self._issuer} gave no ID token", fix=_ADMINISTRATOR)
        return tokens["id_token"], int(claims["exp"])

    @contextmanager
    def _worded_failures(self) -> Iterator[None]:
        try:
            yield
        except AuthlibBaseError as error:
            raise NotPermittedError(f"The sign-in was refused ({error})", fix=_ADMINISTRATOR) from None
        except (httpx2.HTTPError, ValueError) as error:
            why = str(error).partition("\n")[0] or type(error).__name__
            raise UnavailableError(
                f"{self._issuer} does not answer as an OpenID provider ({why})", fix=_ADMINISTRATOR
            ) from None
