"""An OpenAI-compatible chat endpoint."""

import json
import os
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import reduce
from http.client import HTTPException
from operator import getitem
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from vault_memory.base.text import json_value, legible
from vault_memory.config.settings import Config
from vault_memory.learning.model import ANSWER_BYTES, ModelError, ModelReply

_PATH = "/chat/completions"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CUT_OFF = ("length", "max_tokens", "model_length", "content_filter", "error")
_ERROR_FIELDS = ("error", "errors", "message", "detail", "msg", "code")
_ERROR_DEPTH = 6
_CACHE_COUNTS = (
    ("usage", "prompt_tokens_details", "cached_tokens"),
    ("usage", "prompt_cache_hit_tokens"),
    ("usage", "cache_read_input_tokens"),
    ("usage", "cache_creation_input_tokens"),
    ("timings", "cache_n"),
)


class _NoRedirects(HTTPRedirectHandler):
    """The key and the conversation go only where the settings say."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def label(config: Config) -> str:
    return config.llm_base_url.strip().rpartition("@")[2].split("//")[-1].partition("/")[0]


def ask(config: Config, prompt: str, seconds: float) -> ModelReply:
    url = urlsplit(config.llm_base_url.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.username:
        raise ModelError("llmBaseUrl must look like https://HOST/v1, with no name or password in it.")
    key = os.environ.get(config.llm_api_key_env, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("The variable that llmApiKeyEnv names holds more than a key. Set it again.")
    effort = config.llm_thinking_override
    optional = {"model": config.llm_model_override, "reasoning_effort": "none" if effort == "off" else effort}
    body = {"messages": [{"role": "user", "content": prompt}], "stream": False}
    request = Request(
        url._replace(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl(),
        json.dumps(body | {name: value for name, value in optional.items() if value}).encode(),
        {"Content-Type": "application/json", "User-Agent": "vault-memory"}
        | ({"Authorization": f"Bearer {key}"} if key else {}),
    )
    opener = build_opener(_NoRedirects, ProxyHandler({} if url.hostname in _LOOPBACK else None))
    try:
        with opener.open(request, timeout=seconds) as response:
            return _reply(response.read(ANSWER_BYTES + 1), key, response.headers.get("Retry-After", ""))
    except HTTPError as error:
        with error:
            raise _http_error(error, key) from error
    except TimeoutError as error:
        raise ModelError.timed_out(seconds) from error
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise ModelError(f"Cannot reach the model at {url.netloc}: {cause}. Check llmBaseUrl.") from error


def _reply(data: bytes, key: str, retry_after: str) -> ModelReply:
    if len(data) > ANSWER_BYTES:
        raise ModelError.oversized()
    body = json_value(legible(data))
    choice = _field(body, "choices", 0)
    # A gateway has sent its status before the model behind it fails.
    if cause := _cause((_field(choice, "error") or _field(body, "error")) if choice else body, key):
        raise ModelError(f"The model answered with an error: {cause}.", _seconds(retry_after))
    try:
        content = choice["message"]["content"] or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (LookupError, TypeError, AttributeError) as error:
        raise ModelError("The endpoint's answer is not a chat completion. Check llmBaseUrl.") from error
    return ModelReply(
        text,
        input_tokens=_count(body, "usage", "prompt_tokens"),
        output_tokens=_count(body, "usage", "completion_tokens"),
        cached_tokens=sum(_count(body, *path) for path in _CACHE_COUNTS),
        is_cut_off=str(choice.get("finish_reason")).lower() in _CUT_OFF,
    )


def _field(value: Any, *path: str | int) -> Any:
    with suppress(LookupError, TypeError):
        return reduce(getitem, path, value)
    return None


def _count(body: object, *path: str) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        return max(0, int(_field(body, *path)))
    return 0


def _http_error(error: HTTPError, key: str) -> ModelError:
    cause = ""
    with suppress(OSError, HTTPException):
        cause = _cause(json_value(legible(error.read(10_000))), key)
    advice = " Check the variable that llmApiKeyEnv names." if error.code in (401, 403) else ""
    return ModelError(
        f"The model answered HTTP {error.code}: {cause or _cause(error.reason, key)}.{advice}",
        _seconds(error.headers.get("Retry-After", "")),
    )


def _cause(value: object, key: str) -> str:
    """Find an error's message. Servers give a text, an object or a list, nested in each other."""
    for _ in range(_ERROR_DEPTH):
        if isinstance(value, list):
            value = _field(value, 0)
        elif isinstance(value, dict):
            value = next(filter(None, map(value.get, _ERROR_FIELDS)), None)
    text = value if isinstance(value, str) else ""
    return (text.replace(key, "…") if key else text).rstrip(".")


def _seconds(retry_after: str) -> float:
    """Read Retry-After, which is a number of seconds or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return max(0, mktime_tz(date) - time.time() if date else float(retry_after))
    return 0
