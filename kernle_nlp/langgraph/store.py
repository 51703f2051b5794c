"""`KernleStore`. Each namespace is a stack of its own, so people share no file."""

import asyncio
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from kernle_nlp.core import checks
from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.core.selection import Selection
from kernle_nlp.langgraph import items
from kernle_nlp.langgraph.items import fields_of, texts_of
from kernle_nlp.langgraph.searching import Search, meets
from kernle_nlp.memory.forgetting import forget_found
from kernle_nlp.memory.recalling import Mood, is_read, unless_blank
from kernle_nlp.memory.stack import Stack
from kernle_nlp.store import memories
from kernle_nlp.store.location import plain_stack_names

_STACKS_KEPT_READY = 64

Namespace = tuple[str, ...]

_SPELLED_OUT = 80  # characters of a stack's name, which leaves room for a checksum


class KernleStore(BaseStore):
    """A LangGraph store that keeps JSON values on disk, and searches them by meaning and mood.

    `name` begins the names of its stacks. `fields` are the paths of a value that are searched, by
    default all of its text but the bookkeeping. `model` and `embedder` are as for `Kernle`.
    """

    def __init__(
        self,
        name: str = "langgraph",
        *,
        fields: list[str] | None = None,
        model: str | os.PathLike[str] | None = None,
        embedder: str | os.PathLike[str] | None = None,
    ) -> None:
        if not re.fullmatch(r"[a-z0-9_-]{1,40}", name):
            raise InvalidInput(
                f"{name!r} can't name a store", "use up to 40 small letters, digits, - and _"
            )
        self._name, self._fields = name, checks.texts("fields", fields)
        self._stack = lru_cache(_STACKS_KEPT_READY)(lambda id: Stack(id, None, model, embedder))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads come first, and a key's last write wins."""
        ops = list(ops)
        results = list(map(self._read, ops))
        puts = {(self.stack_id(op.namespace), op.key): op for op in ops if isinstance(op, PutOp)}
        self._write(puts.values())
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """`batch`, in a thread, so that the event loop runs on."""
        return await asyncio.to_thread(self.batch, list(ops))

    def search(
        self, namespace_prefix: Namespace, /, *, query: str | None = None,
        filter: dict[str, Any] | None = None, limit: int = 10, offset: int = 0,
        refresh_ttl: bool | None = None, mood: Mood = None, mode: str = "congruent",
        min_similarity: float | None = None,
    ) -> list[SearchItem]:  # fmt: skip
        """LangGraph's search, with the `mood`, `mode` and `min_similarity` of `Kernle.recall`."""
        end = checks.count("offset", offset) + checks.count("limit", limit)
        stacks = [stack for stack, _ in self._under(namespace_prefix)]
        mood = unless_blank(mood)
        if stacks and isinstance(mood, str) and not is_read(stacks[0].detector, mood):
            mood = None
        found = Search(query, filter, mood, mode, min_similarity).first(stacks, end)
        return [SearchItem(**fields_of(item), score=score) for item, score in found[offset:]]

    async def asearch(self, namespace_prefix: Namespace, /, **options: Any) -> list[SearchItem]:
        """`search`, in a thread."""
        return await asyncio.to_thread(self.search, namespace_prefix, **options)

    def erase(self, namespace_prefix: Namespace) -> list[Namespace]:
        """Delete the stack of every namespace with this prefix, and return those namespaces."""
        if not namespace_prefix:
            raise InvalidInput("an empty prefix would erase everyone", "name a namespace")
        found = self._under(namespace_prefix, afresh=True)
        own = self.stack_id(namespace_prefix)
        sure = {own, *(stack.name for stack, _ in found)}
        for id in stack_names(self._name, namespace_prefix):
            # Only a name with a checksum may be another's, and if that is empty, nothing is lost.
            stack = self._stack(id)
            if id in sure or ".." not in f"{own} {id}" or not stack.newest(Selection(), 1):
                stack.store.delete()
        self._stack.cache_clear()
        return [namespace for _, namespace in found]

    def stack_id(self, namespace: Namespace) -> str:
        """The stack that holds a namespace, for `Kernle` and the commands."""
        namespace = _checked(namespace)
        spelled, whole = _spelled(self._name, namespace), ".".join([self._name, *namespace])
        if namespace and spelled == whole:
            return spelled
        # No label is empty or has a dot, so only a name with a checksum has two dots together.
        return f"{spelled}..{hashlib.sha256(whole.encode(errors='surrogatepass')).hexdigest()[:16]}"

    def _read(self, op: Op) -> Result:
        validate_op_namespace(op)
        if isinstance(op, GetOp):
            item = items.get(self._stack(self.stack_id(op.namespace)), op.namespace, op.key)
            return Item(**fields_of(item)) if item else None
        if isinstance(op, SearchOp):
            prefix, query = op.namespace_prefix, op.query
            return self.search(
                prefix, query=query, filter=op.filter, limit=op.limit, offset=op.offset
            )
        if isinstance(op, ListNamespacesOp):
            found = {
                namespace[: op.max_depth]
                for _, namespace in self._under(_fixed_start(op))
                if all(meets(namespace, condition) for condition in op.match_conditions or ())
            }
            return sorted(found)[op.offset : op.offset + op.limit]
        if not isinstance(op, PutOp):
            raise TypeError(f"a {type(op).__name__} is no operation of a store")
        return None

    def _write(self, puts: Iterable[PutOp]) -> None:
        """Every value is checked before any is stored."""
        drafts, deleted = defaultdict(list), defaultdict(list)
        for op in puts:
            stack = self._stack(id := self.stack_id(op.namespace))
            if op.value is not None:
                text = self._searched_text(op.value, op.index)
                drafts[id].append(items.draft(stack, op.namespace, op.key, op.value, text))
            elif item := items.get(stack, op.namespace, op.key):
                deleted[id].append(item.id)
        for id, notes in drafts.items():
            items.put(self._stack(id), notes)
        for id, ids in deleted.items():
            forget_found(self._stack(id), partial(memories.by_ids, ids=ids))

    def _searched_text(self, value: Mapping[str, Any], index: bool | list[str] | None) -> str:
        if index is False:
            return ""
        paths = index if isinstance(index, list) else self._fields or ["$"]
        return "\n".join(
            text
            for path in paths
            for text in (texts_of(value) if path == "$" else get_text_at_path(dict(value), path))
        )

    def _under(self, prefix: Namespace, afresh: bool = False) -> list[tuple[Stack, Namespace]]:
        """The namespaces that have items, in order, each with its stack."""
        prefix = _checked(prefix)
        found = [
            (stack, fields_of(note)["namespace"])
            for stack in map(self._stack, stack_names(self._name, prefix, afresh))
            for note in items.listed(stack, 1)
        ]
        return sorted((f for f in found if f[1][: len(prefix)] == prefix), key=lambda f: f[1])


def _checked(namespace: Namespace) -> Namespace:
    if isinstance(namespace, str):  # as a tuple of letters, "ana" would be under "an"
        raise TypeError(f"a namespace must be a tuple of labels, such as ({namespace!r},)")
    validate_op_namespace(SearchOp(namespace := tuple(namespace)))
    return namespace


def _fixed_start(op: ListNamespacesOp) -> Namespace:
    """What every listed namespace begins with, so that other stacks need not be opened."""
    path = next((c.path for c in op.match_conditions or () if c.match_type == "prefix"), ())
    return tuple(path[: [*path, "*"].index("*")])


def stack_names(store: str, prefix: Namespace, afresh: bool = True) -> list[str]:
    """Those that may hold a namespace with this prefix. Their items say which really do."""
    start = _spelled(store, prefix)
    names = plain_stack_names(start, afresh=afresh)
    return [name for name in names if f"{name}.".startswith(f"{start}.")]


def _spelled(store: str, namespace: Namespace) -> str:
    return re.sub(r"[^a-z0-9._-]", "_", ".".join([store, *namespace]).lower())[:_SPELLED_OUT]
