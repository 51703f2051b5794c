"""The stores of this process: few are open at once, and none is open across a fork.

SQLite keeps a process's file locks in its own memory. A child that inherits a connection believes
that it holds them, takes none for its own connections, and loses writes or damages the file
(https://sqlite.org/howtocorrupt.html, 2.7). So every store is closed before a fork.
"""

from __future__ import annotations

import os
import threading
import weakref
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kernle_nlp.store.connection import Store

MOST_OPEN = 32  # each takes three file descriptors, and macOS allows a process 256


_stores: weakref.WeakSet[Store] = weakref.WeakSet()
_open: weakref.WeakKeyDictionary[Store, None] = weakref.WeakKeyDictionary()  # oldest use first
_registering, _ordering = threading.RLock(), threading.RLock()
_held_for_fork: list[Store] = []
_busy_at_fork: set[Path] = set()
_inherited: set[Path] = set()
_process = os.getpid()


def register(store: Store) -> None:
    with _registering:
        _stores.add(store)


def is_inherited(path: Path) -> bool:
    """Whether a connection to it has crossed a fork, so that this process can't use it safely."""
    global _process
    if _process != os.getpid():  # a server written in C has forked without telling Python
        _inherited.update(store.path for store in _open)
        _process = os.getpid()
    return bool(_inherited) and path in _inherited


def no_fork() -> AbstractContextManager[object]:
    """For a brief connection that belongs to no store."""
    return _registering


def used(store: Store) -> None:
    """Close the stores that were used longest ago. They open again when they are next used."""
    with _ordering:
        _open.pop(store, None)
        _open[store] = None
        surplus = list(_open)[:-MOST_OPEN] if len(_open) > MOST_OPEN else []
    for other in surplus:
        if other.lock.acquire(blocking=False):
            try:
                other.close_if_idle()
            finally:
                other.lock.release()


def closed(store: Store) -> None:
    with _ordering:
        _open.pop(store, None)


def close_all(path: Path) -> None:
    """Every connection of this process to the file. It waits for other threads' transactions."""
    with _registering:
        found = [store for store in _stores if store.path == path]
    for store in found:
        with store.lock:
            store.close_if_idle()


def _before_fork() -> None:
    """Waits for other threads' transactions. One of the forking thread's own can't be ended."""
    _registering.acquire()
    _busy_at_fork.clear()
    for store in list(_stores):
        store.lock.acquire()
        _held_for_fork.append(store)
        if not store.close_if_idle():
            _busy_at_fork.add(store.path)


def _after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop().lock.release()
    _registering.release()


def _in_child() -> None:
    _inherited.update(_busy_at_fork)
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
