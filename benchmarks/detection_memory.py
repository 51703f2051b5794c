"""Peak memory of the batch command at 10,000 and 100,000 rows.

python benchmarks/detection_memory.py
"""

import tempfile
from pathlib import Path

from timing import KERNLE, machine, run

print(machine())
with tempfile.TemporaryDirectory() as scratch:
    source, output, peaks = Path(scratch, "in.csv"), Path(scratch, "out.csv"), []
    for rows in (10_000, 100_000):
        # Short texts keep the run quick; the long column would show any row that is held on to.
        lines = (f"{n},Good day {n % 100},{'x' * 500}\n" for n in range(rows))
        source.write_text("id,text,extra\n" + "".join(lines))
        peaks.append(run(KERNLE, "emotion", "detect", "-i", source, "-o", output)[1])
        print(f"{rows:,} rows: {peaks[-1]:.0f} MB, {peaks[-1] / peaks[0]:.2f} times the first")
