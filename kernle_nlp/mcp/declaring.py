"""How a host's model is told of a tool, and of the arguments that several share."""

from collections.abc import Callable
from inspect import Parameter
from typing import Annotated, Any, Literal

from mcp.types import ToolAnnotations
from pydantic import Field

Result = dict[str, Any]
_Function = Callable[..., Result]

TOOLS: dict[str, tuple[_Function, ToolAnnotations]] = {}

Words = list[str] | None
Valence = Annotated[float | None, Field(ge=-1, le=1, description="-1 unpleasant to 1 pleasant")]
Arousal = Annotated[float | None, Field(ge=0, le=1, description="0 sleepy to 1 intense")]
Feeling = Annotated[str | None, Field(description="The mood in words, such as 'worn out'")]
When = Annotated[str | None, Field(description="An ISO 8601 date or time")]
Labels = Annotated[Words, Field(description="Your own labels, such as a project's name")]
Metadata = Annotated[dict[str, Any] | None, Field(description="Fields of your own, to select by")]
Source = Annotated[str | None, Field(description="Where it came from")]
By = Annotated[str | None, Field(description="Also compare by speaker or another field")]
Person = Annotated[str | None, Field(description="The field that names writers. Default: speaker")]
_Range = Annotated[
    list[float] | None, Field(min_length=2, max_length=2, description="[least, greatest]")
]

_SELECTION: dict[str, Any] = {
    "since": When,
    "until": When,
    "kinds": list[Literal["episode", "note", "belief", "narrative", "raw"]] | None,
    "tags": Annotated[Words, Field(description="Only memories with one of these emotions")],
    "labels": Annotated[Words, Field(description="Only memories with one of these labels")],
    "where": Annotated[
        dict[str, Any] | None,
        Field(description="Only these values of speaker, source, language or a metadata key"),
    ],
    "valence_range": _Range,
    "arousal_range": _Range,
    "epoch": Annotated[str | None, Field(description="Only what happened in this epoch, by id")],
}
_COUNTING: dict[str, Any] = {
    "person": Person,
    "rating": Annotated[str | None, Field(description="The metadata key of stars or scores")],
    "codebook": Annotated[
        dict[str, list[str]] | None, Field(description="Your own topics, each with its phrases")
    ],
}
_PARTS: dict[str, Any] = {
    "valence": Valence,
    "arousal": Arousal,
    "emotional_tags": Words,
    "at": When,
    "speaker": Annotated[str | None, Field(description="Whose words they are")],
}
# What a tool's `**selection`, `**collection` or `**parts` stands for.
_GROUPS = {"selection": _SELECTION, "collection": _COUNTING | _SELECTION, "parts": _PARTS}
SPELLED_OUT = {
    group: [
        Parameter(n, Parameter.KEYWORD_ONLY, default=None, annotation=a) for n, a in own.items()
    ]
    for group, own in _GROUPS.items()
}
STACK = Parameter(
    "stack",
    Parameter.KEYWORD_ONLY,
    annotation=Annotated[str, Field(description="The name of this person's stack")],
)


def tool(
    name: str = "", *, read_only: bool = False, destructive: bool = False, idempotent: bool = False
) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=False,
        )
        TOOLS[name or function.__name__] = function, hints
        return function

    return register
