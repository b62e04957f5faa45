"""A table of patients with ten drugs each, as cells and through `--with`, beside CLIPS. All of it is synthetic.

    python benchmarks/lists.py [PATIENTS]

Hedgerow's time is the whole command's: starting, loading the facts, reading the files and writing every result.
CLIPS has its facts loaded and the patients in memory, reads and writes no file, and is timed on at most 20,000.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from timing import hardware, row, usage

DRUGS, PAIRS, EACH, SAMPLE = 2_000, 50_000, 10, 20_000
RULES = """
input takes(?drug): yes/no default no open
fact class(?drug, ?class) from "classes.csv"
fact interacts(?drug, ?other) from "interactions.csv"
goal medicines = count(takes(?d))
goal stop(?drug)
rule duplicate: if takes(?d) and class(?d, ?c) and takes(?e) and class(?e, ?c) and ?d != ?e then stop(?d)
rule clash:
  if takes(?drug) and interacts(?drug, ?other) and takes(?other)
  then stop(?drug) and advise urgent "Stop {drug}: it is taken with {other}."
"""
CONSTRUCTS = (
    "(defglobal ?*stop* = (create$) ?*advice* = (create$))",
    "(defrule duplicate (takes ?d) (class ?d ?c) (takes ?e&~?d) (class ?e ?c) => (bind ?*stop* (create$ ?*stop* ?d)))",
    "(defrule clash (takes ?d) (takes ?e) (interacts ?d ?e) => (bind ?*stop* (create$ ?*stop* ?d))"
    ' (bind ?*advice* (create$ ?*advice* (str-cat "Stop " ?d ": it is taken with " ?e "."))))',
    "(deffunction solve ($?drugs) (bind ?*stop* (create$)) (bind ?*advice* (create$)) (bind ?facts (create$))"
    " (foreach ?d ?drugs (bind ?facts (create$ ?facts (assert (takes ?d)))))"
    " (run) (foreach ?f ?facts (retract ?f)) (create$ (length$ ?facts) ?*stop* ?*advice*))",
)


def write_files(folder: Path, patients: int) -> None:
    """The items are in ten runs through the patients, so that no patient's rows are together."""
    rng, drugs = random.Random(0), [f"drug{number}" for number in range(DRUGS)]
    (folder / "review.rules").write_text(RULES)
    (folder / "classes.csv").write_text("drug,class\n" + "".join(f"{x},class{rng.randrange(200)}\n" for x in drugs))
    pairs = {tuple(rng.sample(drugs, 2)): None for _ in range(PAIRS * 11 // 10)}
    (folder / "interactions.csv").write_text("drug,other\n" + "".join(f"{a},{b}\n" for a, b in islice(pairs, PAIRS)))
    lists = [rng.sample(drugs, EACH) for _ in range(patients)]
    with (folder / "cells.csv").open("w") as cells, (folder / "people.csv").open("w") as people:
        cells.writelines(["mrn,takes\n", *(f"{n:08},{'; '.join(own)}\n" for n, own in enumerate(lists))])
        people.writelines(["mrn\n", *(f"{n:08}\n" for n in range(patients))])
    with (folder / "drugs.csv").open("w") as items:
        items.write("mrn,drug\n")
        items.writelines(f"{n:08},{own[place]}\n" for place in range(EACH) for n, own in enumerate(lists))


def rows_of(path: Path, most: int | None = None) -> list[list[str]]:
    with path.open() as file:
        return list(islice(csv.reader(file), 1, most and most + 1))


def clips_results(folder: Path) -> tuple[float, list[tuple[int, set[str], set[str]]]]:
    """Its rate, and for each patient the number of drugs, those to stop, and the advice."""
    from peers import environment

    built = environment(*CONSTRUCTS)
    for name, file in ("class", "classes.csv"), ("interacts", "interactions.csv"):
        for first, second in rows_of(folder / file):
            built.assert_string(f'({name} "{first}" "{second}")')
    lists, solve = (
        [takes.split("; ") for _, takes in rows_of(folder / "cells.csv", SAMPLE)],
        built.find_function("solve"),
    )
    start = time.process_time()
    found = [solve(*drugs) for drugs in lists]
    rate = len(lists) / (time.process_time() - start)
    return rate, [(n, {x for x in rest if " " not in x}, {x for x in rest if " " in x}) for n, *rest in found]


def main(patients: int) -> None:
    print(hardware())
    ways = {"cells": ["cells.csv"], "with": ["people.csv", "--with", "takes=drugs.csv", "--key", "mrn"]}
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory is never below its parent's, so another process makes the files, and CLIPS comes last.
        subprocess.run([sys.executable, __file__, str(patients), name], check=True)
        command, folder = [sys.executable, "-m", "hedgerow", "run", "review.rules", "--table"], Path(name)
        used = {way: usage([*command, *words, "--out", f"{way}.out"], cwd=folder) for way, words in ways.items()}
        theirs, expected = clips_results(folder)
        for way, (seconds, megabytes, status, output) in used.items():
            assert status == 0, output
            with (folder / f"{way}.out").open() as file:
                for ours, wanted in zip(csv.DictReader(file), expected, strict=False):
                    advice = {text.removeprefix("URGENT: ") for text in ours["advice"].split(" | ")} - {""}
                    assert (int(ours["medicines"]), set(ours["stop"].split("; ")) - {""}, advice) == wanted
            row(f"{patients:,} patients, {way}, {megabytes:.0f} MB", patients / seconds, theirs, "CLIPS")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    if sys.argv[2:]:
        write_files(Path(sys.argv[2]), count)
    else:
        main(count)
