import json
import time
from email.utils import formatdate

import pytest

from tests.learning.support import learning, let_pauses_pass
from tests.scripted_model import Http, operations
from vault_memory.config.settings import Config
from vault_memory.learning import worker
from vault_memory.learning.model import ModelError, endpoint
from vault_memory.learning.model.client import ModelClient

PROMPT = "The pears ripen in autumn. " * 1000  # 5,000 words


def completion(finish_reason="stop", **more):
    choice = {"message": {"content": operations()}, "finish_reason": finish_reason}
    return Http(200, json.dumps({"choices": [choice], **more}))


def failure(model, step):
    model.script(step)
    with pytest.raises(ModelError) as caught:
        endpoint.ask(Config(llm_base_url=model.url), "Hello", 60)
    return caught.value


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "no credit", "code": 402}},
        [{"error": {"message": "no credit"}}],
        {"error": "no credit"},
        {"errors": [{"message": "no credit"}]},
        {"detail": [{"msg": "no credit"}]},
        {"choices": [], "error": ["no credit"]},
        {"choices": [{"message": {"content": ""}}], "error": {"message": "no credit"}},
    ],
)
def test_an_error_is_reported_in_any_shape(model, status, body):
    assert "no credit" in str(failure(model, Http(status, json.dumps(body))))


@pytest.mark.parametrize(("ahead", "least", "most"), [(7200, 6000, 7200), (-60, 0, 0)])
def test_retry_after_may_be_a_date(model, ahead, least, most):
    step = Http(429, headers={"Retry-After": formatdate(time.time() + ahead, usegmt=True)})
    assert least <= failure(model, step).retry_after <= most


@pytest.mark.parametrize(
    ("usage", "is_truncated"),
    [
        ({"prompt_tokens": 3000}, True),
        ({"prompt_tokens": 514}, True),
        ({"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 4095}}, True),
        ({"prompt_tokens": 8192}, True),
        ({"prompt_tokens": 6000}, False),
        ({"prompt_tokens": 1500, "cache_read_input_tokens": 4500}, False),
        ({"prompt_tokens": 1500, "prompt_tokens_details": {"cached_tokens": 4500}}, False),
        ({"prompt_tokens": 1}, False),
        (None, False),
    ],
)
def test_a_truncated_prompt_is_told_from_a_cached_one(conversation, model, usage, is_truncated):
    model.script(completion(usage=usage))
    client = ModelClient.find(conversation.home, Config(llm_base_url=model.url))
    if is_truncated:
        with pytest.raises(
            ModelError, match=f"OLLAMA_CONTEXT_LENGTH.*llmContextTokens {usage['prompt_tokens']}"
        ):
            client.ask(PROMPT, 60_000)
    else:
        assert client.ask(PROMPT, 60_000).operations == []


@pytest.mark.parametrize("count", [lambda text: min(len(text) // 4, 2048), lambda _: 2048, lambda _: 1234])
def test_after_a_truncation_smaller_prompts_get_through(conversation, home, model, count):
    """The last two servers read everything, and report a constant."""
    model.script(lambda request: completion(usage={"prompt_tokens": count(json.dumps(request.body))}))
    for number in range(20):
        conversation.turn(f"Matter {number} is that " + "the pears ripen late " * 25)
    conversation.review()
    assert "truncated" in learning(home).last_error
    let_pauses_pass(home)
    worker.drain(conversation.home)
    assert learning(home).queued == {}
    assert all(f"Matter {number} " in "".join(model.prompts[1:]) for number in range(20))


@pytest.mark.parametrize(
    ("step", "shown"),
    [(completion("length"), "cut off"), (completion(usage={"prompt_tokens": 512}), "truncated")],
)
def test_what_the_model_did_not_finish_is_sent_again(conversation, home, model, step, shown):
    model.script(step, operations())
    conversation.turn("an early matter " * 100)
    conversation.review()
    assert shown in learning(home).last_error
    let_pauses_pass(home)
    worker.drain(conversation.home)
    assert ["an early matter" in prompt for prompt in model.prompts[:2]] == [True, True]
