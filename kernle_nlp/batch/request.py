"""What a job is asked to do. A request that contradicts itself can't be made."""

from dataclasses import dataclass
from typing import Any

from kernle_nlp.batch.job import is_pipe
from kernle_nlp.batch.outputs import Output, Parts
from kernle_nlp.errors import InvalidInput
from kernle_nlp.formats.table import ReadOptions


@dataclass(frozen=True)
class Request:
    source: str
    reading: ReadOptions
    output: Output | None
    as_json: bool
    skip_errors: bool
    model: str | None
    device: str
    workers: int | None
    scheduler: str | None
    resume: bool
    restart: bool

    def __post_init__(self) -> None:
        if self.as_json and self.output and "json" not in self.output.kind:
            raise InvalidInput(
                f"--json contradicts .{self.output.kind} output; write .jsonl, or drop --json"
            )
        if self.resume and self.restart:
            raise InvalidInput("--resume contradicts --restart; give one of them")
        if (self.resume or self.restart) and not self.output:
            raise InvalidInput("only a job with an --output can be resumed or restarted; name one")
        if self.resume and is_pipe(self.source):
            raise InvalidInput(
                "--resume reads the input again, which a pipe doesn't allow; save it to a file"
            )
        if self.scheduler is not None and not self.scheduler.strip():
            raise InvalidInput("--scheduler is blank; give an address like tcp://HOST:8786")
        if self.workers and self.scheduler:
            raise InvalidInput(
                "--workers is for a local run; on a cluster, give `dask worker` --nworkers"
            )

    def deciding(self) -> dict[str, Any]:
        """The options that the output depends on. Where the texts are scored is not among them."""
        options = {
            "--column": self.reading.column,
            "--encoding": self.reading.encoding,
            "--format": self.reading.format,
            "--sheet": self.reading.sheet,
            "--no-header": not self.reading.has_header,
            "--skip-errors": self.skip_errors,
            "--device": self.device,
        }
        if isinstance(parts := self.output, Parts):
            return options | {"--part-format": parts.format, "--part-rows": parts.rows_each}
        return options
