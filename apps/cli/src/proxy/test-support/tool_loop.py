"""A tool loop on an official SDK, which finds its base URL in the environment.

Usage: tool_loop.py openai|anthropic STEPS. Every other request is streamed. Where the model calls no
tool, as one of random weights does not, the loop makes the call up itself.
"""
import sys

TASK = {"role": "user", "content": "Read every file."}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def file_text(step):
    return "\n".join([f"Step {step}"] + [f"value_{step}_{n} = {step * n}" for n in range(8)])


def run_openai(steps):
    from openai import OpenAI

    completions = OpenAI(max_retries=0).chat.completions
    tools = [{"type": "function", "function": {"name": "read", "parameters": SCHEMA}}]
    messages = [TASK]
    request = dict(model="local", max_tokens=24, tools=tools, messages=messages)
    for step in range(1, steps + 1):
        if step % 2:
            chunks = completions.create(**request, stream=True, stream_options={"include_usage": True})
            calls = [call for chunk in chunks for choice in chunk.choices for call in choice.delta.tool_calls or []]
        else:
            calls = completions.create(**request).choices[0].message.tool_calls or []
        call_id = calls[0].id if calls else f"call_{step}"
        arguments = "".join(call.function.arguments or "" for call in calls) or "{}"
        call = {"id": call_id, "type": "function", "function": {"name": "read", "arguments": arguments}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call_id, "content": file_text(step)})


def run_anthropic(steps):
    from anthropic import Anthropic

    api = Anthropic(max_retries=0).messages
    tools = [{"name": "read", "input_schema": SCHEMA}]
    messages = [TASK]
    request = dict(model="claude-sonnet-5-6", max_tokens=300, thinking={"type": "adaptive"}, tools=tools, messages=messages)
    for step in range(1, steps + 1):
        if step % 2:
            with api.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = api.create(**request)
        result = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": file_text(step)}
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [result]})


{"openai": run_openai, "anthropic": run_anthropic}[sys.argv[1]](int(sys.argv[2]))
print("Finished.")
