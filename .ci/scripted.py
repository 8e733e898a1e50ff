"""A model's turn as the event stream that Claude Code or Codex expects of its provider."""

import json
from typing import Any
from uuid import uuid4

Json = dict[str, Any]
# An answer, or the name and the input of a tool.
Turn = str | tuple[str, Json]


def messages(turn: Turn) -> list[Json]:
    """Anthropic's Messages API."""
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": turn[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    stop = "end_turn" if isinstance(turn, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": 100, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def responses(turn: Turn) -> list[Json]:
    """OpenAI's Responses API."""
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    else:
        item = {"type": "function_call", "call_id": uuid4().hex, "name": turn[0], "arguments": json.dumps(turn[1])}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uuid4().hex, "usage": usage}},
    ]


def stream(path: str, turn: Turn) -> bytes:
    events = responses(turn) if path.endswith("/responses") else messages(turn)
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
