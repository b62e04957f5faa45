"""Time and peak memory of `hedgerow run --table`, beside a library that reads the same file and writes one of the
same shape, with no scoring. All the data is synthetic.

    python benchmarks/table_files.py [--rows N] [--seed N] [WORD]

Times are processor time, start-up included. WORD keeps the workloads that have it in their label.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import hardware, row, usage

# Each floor streams the input, and writes beside it as many results as Hedgerow did, of the same types and values.
CSV = """
import numpy as np, pyarrow as pa, pyarrow.csv as csv
sample, reader = csv.open_csv(scored).read_next_batch(), csv.open_csv(source)
results = sample.select(range(len(reader.schema), sample.num_columns))
results = results.take(np.arange(200_000) % len(results))
with csv.CSVWriter(target, pa.schema([*reader.schema, *results.schema])) as writer:
    for batch in reader:
        writer.write(pa.record_batch([*batch.columns, *results[: len(batch)].columns], sample.schema.names))
"""
PARQUET = """
import pyarrow as pa, pyarrow.parquet as pq
sample = next(pq.ParquetFile(scored).iter_batches())
with pq.ParquetWriter(target, sample.schema) as writer:
    for batch in pq.ParquetFile(source).iter_batches():
        results = sample[: len(batch)].columns[batch.num_columns :]
        writer.write(pa.record_batch([*batch.columns, *results], sample.schema.names))
"""
JSON = """
import json
sample = json.loads(next(open(scored)))
with open(target, "w") as out:
    out.writelines(json.dumps({**sample, **json.loads(line)}) + "\\n" for line in open(source))
"""
XLSX = """
import openpyxl
sample = next(openpyxl.load_workbook(scored, read_only=True).active.iter_rows(2, values_only=True))
book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet()
for cells in openpyxl.load_workbook(source, read_only=True).active.values:
    sheet.append([*cells, *sample[len(cells) :]])
book.save(target)
"""
FLOORS = {"csv": ("pyarrow", CSV), "parquet": ("pyarrow", PARQUET), "jsonl": ("json", JSON), "xlsx": ("openpyxl", XLSX)}


def make(rules, path, rows, missing, seed):
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv
    from tables import MIXED, mixed_table

    random, rows = np.random.default_rng(int(seed)), int(rows)
    if rules == "tibial":
        ranges = {"age": (18, 80, 0), "weight": (40, 140, 1), "height": (1.4, 2.05, 3)}
        cells = {name: random.uniform(low, high, rows).round(digits) for name, (low, high, digits) in ranges.items()}
    else:
        Path(rules).write_text(MIXED)
        cells = mixed_table(random, rows, float(missing))
    frame = pd.DataFrame({"id": np.arange(rows), **cells})
    match Path(path).suffix:
        case ".csv":
            pyarrow.csv.write_csv(pa.table(frame), path, pyarrow.csv.WriteOptions(quoting_style="none"))
        case ".parquet":
            frame.to_parquet(path)
        case ".jsonl":
            frame.to_json(path, orient="records", lines=True)
        case ".xlsx":
            frame.to_excel(path, index=False)


def measure(label, rules, extension, rows, missing, seed):
    with tempfile.TemporaryDirectory() as folder:
        source, scored, copy = (Path(folder, f"{name}.{extension}") for name in ("in", "out", "copy"))
        rules = rules or Path(folder, "mixed.rules")
        # In a child, since no child's peak memory is below its parent's.
        subprocess.run(
            [sys.executable, __file__, "--make", *map(str, (rules, source, rows, missing, seed))], check=True
        )
        ours = usage([sys.executable, "-m", "hedgerow", "run", rules, "--table", source, "--out", scored])
        peer, floor = FLOORS[extension]
        script = f"import sys\nsource, scored, target = sys.argv[1:]\n{floor}"
        theirs = usage([sys.executable, "-c", script, source, scored, copy])
    assert ours.status == theirs.status == 0 and f"{rows:,} rows" in ours.output, ours.output + theirs.output
    row(label, ours.seconds, theirs.seconds, peer, "s")
    row("  peak memory", ours.megabytes, theirs.megabytes, peer, "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--make", nargs=5, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.make:
        make(*arguments.make)
        return
    print(hardware())
    for name, rules, extension, rows, missing in [
        ("tibial", "tibial", "csv", 5_000, 0),
        ("tibial", "tibial", "csv", arguments.rows, 0),
        ("text choices", None, "csv", arguments.rows, 0),
        ("20% missing", None, "csv", arguments.rows, 0.2),
        ("20% missing", None, "parquet", arguments.rows, 0.2),
        ("20% missing", None, "jsonl", min(arguments.rows, 300_000), 0.2),
        ("20% missing", None, "xlsx", min(arguments.rows, 20_000), 0.2),
    ]:
        if arguments.word in (label := f"{extension}, {name}, {rows:,} rows"):
            measure(label, rules, extension, rows, missing, arguments.seed)


if __name__ == "__main__":
    main()
