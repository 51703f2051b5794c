"""Stacks as an MCP server."""

from kernle_nlp.mcp.server import build_server

__all__ = ["build_server"]
