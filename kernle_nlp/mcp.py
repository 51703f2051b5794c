"""A stack as an MCP server."""

import functools
import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from kernle_nlp.api import Kernle
from kernle_nlp.errors import InvalidInput, KernleError
from kernle_nlp.formats.cells import as_json

Valence = Annotated[float | None, Field(ge=-1, le=1, description="-1 unpleasant to 1 pleasant")]
Arousal = Annotated[float | None, Field(ge=0, le=1, description="0 sleepy to 1 intense")]
Feeling = Annotated[str | None, Field(description="The mood in words, such as 'worn out'")]
When = Annotated[str | None, Field(description="An ISO 8601 date or time")]
Words = list[str] | None
Result = dict[str, Any]

_INSTRUCTIONS = (
    "A private, mood-aware memory. Call load when you start, remember as things happen, "
    "recall before you decide, and checkpoint before you stop."
)


def build_server(k: Kernle) -> MCPServer:
    server = MCPServer("kernle", instructions=_INSTRUCTIONS, log_level="WARNING")

    def tool(read_only: bool) -> Callable[[Callable[..., Result]], None]:
        def register(function: Callable[..., Result]) -> None:
            @functools.wraps(function)
            def call(**arguments: Any) -> Result:
                try:
                    return dict(json.loads(as_json(function(**arguments))))
                except KernleError as error:  # the SDK hides the message of any other error
                    raise ToolError(str(error)) from error

            hints = ToolAnnotations(read_only_hint=read_only, open_world_hint=False)
            server.add_tool(call, annotations=hints)

        return register

    @tool(read_only=True)
    def detect(text: str) -> Result:
        """Read valence, arousal, tags and a confidence from English text. Stores nothing."""
        return dict(k.detect_emotion(text))

    @tool(read_only=False)
    def remember(
        text: str,
        outcome: Annotated[str | None, Field(description="How it went; makes an episode")] = None,
        lessons: Annotated[Words, Field(description="What an episode taught")] = None,
        valence: Valence = None,
        arousal: Arousal = None,
        emotional_tags: Words = None,
        at: When = None,
        key: Annotated[str | None, Field(description="A retry with this key adds nothing")] = None,
    ) -> Result:
        """Store a note or, with an outcome, an episode. The emotion you leave out is detected."""
        if lessons and outcome is None:
            raise InvalidInput("lessons belong to an episode; give an outcome too")
        rest: Result = {"valence": valence, "arousal": arousal, "emotional_tags": emotional_tags}
        rest |= {"at": at, "key": key}
        id = k.note(text, **rest) if outcome is None else k.episode(text, outcome, lessons, **rest)
        memory = k.get(id)
        return {"id": id, "emotion": memory and memory.emotion}

    @tool(read_only=True)
    def recall(
        query: str | None = None,
        mode: Literal["congruent", "repair", "neutral"] = "congruent",
        feeling: Feeling = None,
        valence: Valence = None,
        arousal: Arousal = None,
        kinds: list[Literal["episode", "note", "belief", "narrative"]] | None = None,
        tags: Annotated[
            Words, Field(description="Only memories with one of these emotions")
        ] = None,
        since: When = None,
        until: When = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 5,
    ) -> Result:
        """Find memories that fit a topic and a mood. Mode congruent prefers what felt like the
        mood, repair what felt better or ended well, and neutral ignores mood. Give the mood as a
        feeling, or as valence and arousal; it defaults to that of the recent memories."""
        mood = None
        if valence is not None and arousal is not None:
            mood = valence, arousal
        elif valence is not None or arousal is not None:
            raise InvalidInput("a mood needs both valence and arousal")
        hits = k.recall(
            query,
            mood,
            mode,
            limit,
            feeling=feeling,
            kinds=list(kinds or []),
            tags=tags,
            since=since,
            until=until,
        )
        # The passage stands in for the text, which may be far too long for a prompt.
        return {"mood": hits.mood, "hits": [{**vars(hit), "text": hit.passage} for hit in hits]}

    @tool(read_only=True)
    def load(
        budget: Annotated[int, Field(ge=100, le=50_000, description="In tokens")] = 2000,
        topic: str | None = None,
        feeling: Feeling = None,
    ) -> Result:
        """Working memory as text: the last checkpoint, narratives, drives, beliefs and the most
        salient memories, optionally steered toward a topic and a mood."""
        return {"text": k.format_memory(k.load(budget, topic=topic, mood=feeling))}

    @tool(read_only=True)
    def mood(days: Annotated[int, Field(ge=1)] = 7) -> Result:
        """The mean mood of the past days, its dominant emotions, and its course day by day."""
        return dict(k.get_emotional_summary(days))

    @tool(read_only=False)
    def drives(
        drive: Literal["existence", "growth", "curiosity", "connection", "reproduction"]
        | None = None,
        intensity: Annotated[float | None, Field(ge=0, le=1)] = None,
        focus: Words = None,
        satisfy: bool = False,
    ) -> Result:
        """List the drives. With a drive, first set its intensity and focus, or satisfy it."""
        if drive and intensity is not None and not satisfy:
            k.drive(drive, intensity, focus)
        elif drive and satisfy and intensity is None:
            if not k.satisfy_drive(drive):
                raise InvalidInput(f"the drive {drive} is not set; give it an intensity first")
        elif drive or intensity is not None or focus or satisfy:
            raise InvalidInput("to change a drive, name it and give either intensity or satisfy")
        return {"drives": k.load_drives()}

    @tool(read_only=False)
    def narratives(
        content: Annotated[str | None, Field(description="A new narrative to save")] = None,
        type: Literal["identity", "developmental", "aspirational"] = "identity",
        themes: Words = None,
        tensions: Words = None,
    ) -> Result:
        """List the active self-narratives. With content, first save a new one of that type."""
        if content is not None or themes or tensions:
            k.narrative_save(content or "", type, themes, tensions)
        return {"narratives": k.narrative_list()}

    @tool(read_only=True)
    def anxiety(context_tokens: int | None = None, context_limit: int = 200_000) -> Result:
        """How much memory is at risk or untended, from 0 to 100, with what would lower it."""
        return dict(k.get_anxiety_report(context_tokens, context_limit, detailed=True))

    @tool(read_only=False)
    def checkpoint(
        task: str | None = None, pending: Words = None, context: str | None = None
    ) -> Result:
        """Return the newest checkpoint. With a task, first save one."""
        if task is not None or pending or context:
            k.checkpoint(task or "", pending, context)
        return {"checkpoint": k.load_checkpoint()}

    return server
