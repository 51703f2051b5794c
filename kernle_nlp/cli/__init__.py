"""The `kernle` command: parse, call, print."""

from kernle_nlp.cli.root import main

__all__ = ["main"]
