"""One structured answer from a chat endpoint. A failure is a reply too, so that its cost is on record."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Generic, TypeVar

import httpx2
from pydantic import BaseModel, Field, ValidationError

from agentguard.guard.sealing import UNKEYED
from agentguard.llm.settings import Settings
from agentguard.text import one_line
from agentguard.trace.validation import invalid

A = TypeVar("A", bound=BaseModel)

ATTEMPTS = 3
FAILURES_IN_A_ROW = 3  # then a batch stops asking, or a dead endpoint would cost minutes a run
MAX_RESPONSE_BYTES = 2**20
MAX_OUTPUT_TOKENS = 4096  # a model's hidden reasoning counts too
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20


@dataclass
class Usage:
    requests: int = 0
    retries: int = 0
    timeouts: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class Reply(Generic[A]):
    answer: A | None = None
    problem: str = ""
    malformed: bool = False
    """The model answered, but not in the form that was asked for."""
    unanswered: bool = False
    """The endpoint failed, so nothing is known of the model."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class _RequestError(Exception):
    def __init__(self, problem: str, *, passing: bool = False, pause: float = 0) -> None:
        self.problem, self.passing, self.pause = problem, passing, pause


class Chat:
    def __init__(self, settings: Settings, *, patient: bool = True) -> None:
        """One that others wait behind is not `patient`, and does not repeat a request that timed out."""
        self.name, self._settings, self._patient = settings.name, settings, patient
        self._failures, self.last_failed = 0, 0.0

    def ask(self, instructions: str, data: str, form: type[A], usage: Usage) -> Reply[A]:
        """Adds what it spends to `usage`."""
        if self._failures >= FAILURES_IN_A_ROW:
            return Reply(
                problem=f"it was not asked, since the endpoint failed {self._failures} times in a row",
                unanswered=True,
            )
        started = time.monotonic()
        try:
            completion = self._complete(self._request(instructions, data, form), usage)
        except _RequestError as error:
            self._failures, self.last_failed = self._failures + 1, time.monotonic()
            return Reply(problem=error.problem, unanswered=True)
        finally:
            usage.seconds += time.monotonic() - started
        self._failures = 0
        if completion.usage:
            usage.input_tokens += completion.usage.prompt_tokens or 0
            usage.output_tokens += completion.usage.completion_tokens or 0
        return self._reply(completion.choices[0], form)

    def _request(self, instructions: str, data: str, form: type[BaseModel]) -> dict[str, Any]:
        """No temperature: several hosted models refuse any but their own."""
        schema = {"name": form.__name__, "strict": True, "schema": form.model_json_schema()}
        return {
            "model": self.name,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": data}],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_completion_tokens": MAX_OUTPUT_TOKENS,
        }

    def _complete(self, request: dict[str, Any], usage: Usage) -> _Completion:
        for attempt in range(ATTEMPTS - 1):
            try:
                return self._post(request, usage)
            except _RequestError as error:
                if not error.passing or error.pause > _LONGEST_PAUSE:
                    raise
                time.sleep(error.pause if error.pause > 0 else _FIRST_PAUSE * 2**attempt)
                usage.retries += 1
        return self._post(request, usage)

    def _post(self, request: dict[str, Any], usage: Usage) -> _Completion:
        usage.requests += 1
        try:
            response, body = self._exchange(request)
        except httpx2.TimeoutException:
            usage.timeouts += 1
            raise _RequestError(
                f"no answer came in {self._settings.timeout:g} s", passing=self._patient
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # its message may repeat the address
            raise _RequestError(
                f"the endpoint is out of reach ({type(error).__name__})", passing=True
            ) from None
        except (ImportError, OSError, ValueError) as error:  # raised as the client is set up
            raise _RequestError(
                f"no request could be made ({type(error).__name__}): check the proxy and SSL_CERT variables"
            ) from None
        if not response.is_success:
            said = self._quoted(body.decode(errors="replace"))
            raise _RequestError(
                f"the endpoint answered HTTP {response.status_code} {said}",
                passing=response.status_code in (408, 409, 429) or response.is_server_error,
                pause=_pause_asked_for(response.headers),
            )
        try:
            return _Completion.model_validate_json(body)
        except ValidationError:
            raise _RequestError("the endpoint's answer is not a chat completion") from None

    def _exchange(self, request: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        settings, body = self._settings, b""
        headers = {"Content-Type": "application/json"}
        if settings.key:
            headers["Authorization"] = f"Bearer {settings.key}"
        sent = json.dumps(request, ensure_ascii=False).encode(errors="replace")  # half an emoji is refused
        deadline = time.monotonic() + settings.timeout
        with httpx2.stream(
            "POST", settings.url, content=sent, headers=headers, timeout=settings.timeout
        ) as got:
            for chunk in got.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:  # the library's own time-out starts afresh with each byte
                    raise httpx2.ReadTimeout("past the deadline")
                if len(body) > MAX_RESPONSE_BYTES:
                    raise _RequestError(f"the endpoint's answer is over {MAX_RESPONSE_BYTES >> 20} MiB")
        return got, body

    def _reply(self, choice: _Choice, form: type[A]) -> Reply[A]:
        if choice.message.refusal:
            return Reply(problem=f"it refused {self._quoted(choice.message.refusal)}")
        if choice.finish_reason == "length":
            return Reply(problem="its answer was cut off at the token limit")
        if choice.finish_reason == "content_filter":
            return Reply(problem="its answer was withheld by the provider's content filter")
        try:
            return Reply(form.model_validate_json(choice.message.content or ""))
        except ValidationError as error:
            why = self._quoted(str(invalid(error)))
            return Reply(problem=f"its answer does not fit the schema {why}", malformed=True)

    def _quoted(self, text: str) -> str:
        if self._settings.key:
            text = text.replace(self._settings.key, "[REDACTED:api-key]")
        return f"({one_line(UNKEYED.redact_text(text))})" if text.strip() else "(with no text)"


def _pause_asked_for(headers: httpx2.Headers) -> float:
    """In seconds. OpenAI and Azure give milliseconds, and HTTP allows seconds or a date."""
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return 0
