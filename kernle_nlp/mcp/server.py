"""Serve the tools, each call on one stack and with no argument ignored."""

import inspect
import json
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput, KernleError, heard_warnings
from kernle_nlp.formats.cells import as_json
from kernle_nlp.mcp import tools  # noqa: F401 (which fills TOOLS)
from kernle_nlp.mcp.declaring import SPELLED_OUT, STACK, TOOLS, Result
from kernle_nlp.memory.api import Kernle

_INSTRUCTIONS = (
    "A private, mood-aware memory. Call load when you start, remember or add_messages as things "
    "happen, recall before you decide, and checkpoint before you stop. When a fact has changed, "
    "remember the new one with replaces. When a person corrects a memory or wants it gone, find "
    "it with recall or list, then edit or forget it."
)
_FOR_MANY = " Each person has a stack of their own: give its name in every call."
_STACKS_KEPT_READY = 64


class _StrictServer(MCPServer):
    """The SDK drops an unknown argument, so a host's `user_id` would mix its users' memories."""

    async def list_tools(self) -> list[Tool]:
        for tool in (listed := await super().list_tools()):
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return listed

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for tool in await super().list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(
                    f"{name} has no argument {', '.join(map(repr, unknown))}, so nothing was done; "
                    f"it takes {', '.join(known)}"
                )
        return await super().call_tool(name, arguments, context)


def build_server(k: Kernle | None = None, *, stacks: str | None = None) -> MCPServer:
    """Serve one stack, or else every stack whose name fits the pattern, such as "user-*"."""
    if (k is None) == (stacks is None):
        raise InvalidInput("a server has either one stack or a pattern of stacks", "give one")
    pattern = None if stacks is None else checks.text("the pattern", stacks)

    @lru_cache(_STACKS_KEPT_READY)
    def stack_named(name: str) -> Kernle:
        # To `Kernle`, a blank name means the default stack.
        if not fnmatchcase(checks.text("the stack's name", name), pattern or ""):
            raise InvalidInput(f"the stack {name[:120]!r} is not served", f"it must fit {pattern}")
        return Kernle(name)

    server = _StrictServer(
        "kernle",
        instructions=_INSTRUCTIONS + (_FOR_MANY if pattern else ""),
        version=version("kernle-nlp"),
        log_level="WARNING",
    )
    for name, (function, hints) in TOOLS.items():
        served = _served(function, k or stack_named)
        server.add_tool(served, name, description=inspect.getdoc(function), annotations=hints)
    return server


def _served(
    function: Callable[..., Result], stack: Kernle | Callable[[str], Kernle]
) -> Callable[..., Result]:
    """As the host sees it: without the `Kernle`, and with `**selection` spelled out."""

    def call(**arguments: Any) -> Result:
        listening = heard_warnings.set(warned := list[str]())
        try:
            k = stack if isinstance(stack, Kernle) else stack(arguments.pop(STACK.name))
            result = dict(json.loads(as_json(function(k, **arguments))))
        except (KernleError, TypeError) as error:  # the SDK hides the message of any other error
            raise ToolError(str(error).replace("`memories()`", "the list tool")) from error
        finally:
            heard_warnings.reset(listening)
        # The host's model sees nothing of standard error.
        notes = result.pop("notes", []) + [f"Warning: {each}." for each in dict.fromkeys(warned)]
        return result | ({"note": " ".join(notes)} if notes else {})

    signature, shown = inspect.signature(function), [] if isinstance(stack, Kernle) else [STACK]
    for each in list(signature.parameters.values())[1:]:
        is_group = each.kind == each.VAR_KEYWORD
        shown += SPELLED_OUT[each.name] if is_group else [each.replace(kind=each.KEYWORD_ONLY)]
    call.__signature__ = signature.replace(parameters=shown)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in shown} | {"return": Result}
    call.__name__ = function.__name__
    return call
