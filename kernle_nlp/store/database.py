"""A connection to a store.

sqlite-utils' own class would do, but importing it imports pandas wherever that is installed, which
doubles the time that a command takes to start. So it is loaded only to migrate.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any


class Database(sqlite3.Connection):
    file: tuple[int, int] | None = None  # the device and inode, if it was opened to write

    def query(self, sql: str, values: Sequence[Any] = ()) -> Iterator[dict[str, Any]]:
        cursor = self.execute(sql, values)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def table_names(self) -> list[str]:
        tables = self.execute("select name from sqlite_master where type = 'table'")
        return [name for (name,) in tables]
