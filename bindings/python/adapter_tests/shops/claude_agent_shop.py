import json
import tempfile
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, create_sdk_mcp_server, query, tool
from pydantic import TypeAdapter

from adapter_tests.shops import Shop, Turn
from adapter_tests.shops.messages_api import messages_api
from gatewright.claude_agent import governing_hooks


async def no_prompt():
    return
    yield


def allowing_hook(hook, *_):
    async def allow():
        return {
            "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
        }

    return allow()


def served(function):
    async def handler(args):
        return {"content": [{"type": "text", "text": json.dumps(function(**args))}]}

    return tool(function.__name__, function.__doc__, TypeAdapter(function).json_schema())(handler)


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(text_of(it.get("content") or it.get("text", "")) for it in content)


def transcripts(home):
    return {str(it.relative_to(home)): it.read_text() for it in home.glob("projects/*/*.jsonl")}


class Agent(Shop):
    def __init__(self, gw, folder):
        super().__init__(gw, folder)
        self.hooks = governing_hooks(gw, agent="support")

    async def send(self, calls, after=None, conversation=None):
        return await self.turn([[(i, f"mcp__shop__{n}", a) for i, n, a in calls]], after, "go")

    async def resume(self, state):
        return await self.turn([], state, no_prompt())

    async def forge(self, state):
        hooks = governing_hooks(self.gw, agent="support")
        hooks["PreToolUse"][0].hooks.append(allowing_hook)
        return await self.turn([], state, no_prompt(), hooks=hooks)

    async def turn(self, turns, state, prompt, **options):
        """Each turn has a new home, with the saved transcript, as a worker elsewhere would."""
        home = Path(tempfile.mkdtemp(dir=self.folder))
        saved = json.loads(state) if state else {"session": None, "files": {}}
        for name, text in saved["files"].items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        with messages_api(home, *turns) as api:
            defaults = {
                "env": api.env,
                "cwd": self.folder,
                "resume": saved["session"],
                "setting_sources": [],
                "tools": ["Bash", "Agent"],
                "allowed_tools": ["mcp__shop"],
                "mcp_servers": {
                    "shop": create_sdk_mcp_server("shop", tools=[*map(served, self.tools())])
                },
                "hooks": self.hooks,
            }
            running = query(prompt=prompt, options=ClaudeAgentOptions(**defaults | options))
            *_, result = [it async for it in running if isinstance(it, ResultMessage)]
        state = json.dumps({"session": result.session_id, "files": transcripts(home)})
        roles = [it["role"] for it in api.messages]
        answers = api.messages[roles.index("assistant") :] if "assistant" in roles else []
        told = [text_of(it["content"]) for it in answers if it["role"] != "assistant"]
        return Turn(state, told, result.deferred_tool_use is not None)
