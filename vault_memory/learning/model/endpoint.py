"""An OpenAI-compatible chat endpoint."""

import json
import os
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from vault_memory.config.settings import Config
from vault_memory.learning.model import ANSWER_BYTES, ModelError, ModelReply

_PATH = "/chat/completions"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(HTTPRedirectHandler):
    """The key and the conversation go only where the settings say."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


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
            return _reply(response.read(ANSWER_BYTES + 1))
    except HTTPError as error:
        with error:
            raise _http_error(error, key) from error
    except TimeoutError as error:
        raise ModelError.timed_out(seconds) from error
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise ModelError(f"Cannot reach the model at {url.netloc}: {cause}. Check llmBaseUrl.") from error


def _reply(data: bytes) -> ModelReply:
    if len(data) > ANSWER_BYTES:
        raise ModelError.oversized()
    try:
        body = json.loads(data)
        content = body["choices"][0]["message"]["content"] or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError("The endpoint's answer is not a chat completion. Check llmBaseUrl.") from error
    return ModelReply(text, _token_count(body, "prompt_tokens"), _token_count(body, "completion_tokens"))


def _token_count(body: Any, name: str) -> int:
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        return max(0, int(body["usage"][name]))
    return 0


def _http_error(error: HTTPError, key: str) -> ModelError:
    cause = str(error.reason)
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError):
        cause = str(json.loads(error.read(10_000))["error"]["message"])
    cause = cause.replace(key, "…") if key else cause
    advice = " Check the variable that llmApiKeyEnv names." if error.code in (401, 403) else ""
    wait = error.headers.get("Retry-After", "")
    return ModelError(
        f"The model answered HTTP {error.code}: {cause.rstrip('.')}.{advice}",
        retry_after=float(wait) if wait.isdecimal() else 0,
    )
