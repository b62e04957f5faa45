"""Tables of patients with ten drugs each, as cells and through `--with`, beside CLIPS. All of it is synthetic.

    python benchmarks/lists.py [PATIENTS [REVIEW…]]

Hedgerow's time is the whole command's: starting, loading the facts, reading the files and writing every result.
CLIPS has its facts loaded and 20,000 of the patients in memory, and reads and writes no file. It works in short spells
for as long as the command runs, so that a busy machine slows both alike. Their results are compared.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from timing import Usage, hardware, row, usage

DRUGS, CLASSES, EACH, SAMPLE = 2_000, 200, 10, 20_000
SPELL, REST = 1_000, 0.5  # patients, seconds


class Part(NamedTuple):
    """Some of a review, in both languages."""

    ours: str
    theirs: str = ""


class Review(NamedTuple):
    interactions: int
    parts: tuple[Part, ...]


START = """
input takes(?drug): yes/no default no open
fact class(?drug, ?class) from "classes.csv"
fact interacts(?drug, ?other) from "interactions.csv"
goal stop(?drug)
"""
_CLASH = "rule clash: if takes(?drug) and interacts(?drug, ?other) and takes(?other) then stop(?drug)"
_STOP = "(bind ?*stop* (create$ ?*stop* ?d))"
COUNT = Part("goal medicines = count(takes(?d))")
CLASH = Part(_CLASH, f"(defrule clash (takes ?d) (takes ?e) (interacts ?d ?e) => {_STOP})")
ADVISED_CLASH = Part(
    f'{_CLASH} and advise urgent "Stop {{drug}}: it is taken with {{other}}."',
    f"(defrule clash (takes ?d) (takes ?e) (interacts ?d ?e) => {_STOP}"
    ' (bind ?*advice* (create$ ?*advice* (str-cat "Stop " ?d ": it is taken with " ?e "."))))',
)
DUPLICATE = Part(
    "rule duplicate: if takes(?d) and class(?d, ?c) and takes(?e) and class(?e, ?c) and ?d != ?e then stop(?d)",
    f"(defrule duplicate (takes ?d) (class ?d ?c) (takes ?e&~?d) (class ?e ?c) => {_STOP})",
)
COUNTED_DUPLICATE = DUPLICATE._replace(
    ours="rule duplicate: if takes(?d) and class(?d, ?c) and count(takes(?e) and class(?e, ?c)) > 1 then stop(?d)"
)
DOSES = Part(
    "input dose(?drug): number 0..1000\ngoal total = sum(dose(?d) if takes(?d) and class(?d, class0))",
    '(defrule total (takes ?d) (class ?d "class0") (dose ?d ?mg) => (bind ?*total* (+ ?*total* ?mg)))',
)
REVIEWS = {
    "advice": Review(50_000, (COUNT, DUPLICATE, ADVISED_CLASH)),
    "doses": Review(50_000, (COUNT, COUNTED_DUPLICATE, ADVISED_CLASH, DOSES)),
    "clashes": Review(50_000, (CLASH,)),
    "few": Review(500, (COUNT, DUPLICATE, ADVISED_CLASH)),
}


def write_files(folder: Path, review: Review, patients: int) -> None:
    """The items are in ten runs through the patients, so that no patient's rows are together."""
    rng, drugs = random.Random(0), [f"drug{number}" for number in range(DRUGS)]
    pairs = islice({tuple(rng.sample(drugs, 2)): None for _ in range(review.interactions * 2)}, review.interactions)
    (folder / "review.rules").write_text(START + "\n".join(part.ours for part in review.parts))
    (folder / "classes.csv").write_text("drug,class\n" + "".join(f"{x},class{rng.randrange(CLASSES)}\n" for x in drugs))
    (folder / "interactions.csv").write_text("drug,other\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    lists, has_doses = [rng.sample(drugs, EACH) for _ in range(patients)], DOSES in review.parts
    doses = [rng.choices(range(1, 200), k=EACH) for _ in lists] if has_doses else []
    with (folder / "cells.csv").open("w") as cells, (folder / "people.csv").open("w") as people:
        people.writelines(["mrn\n", *(f"{n:08}\n" for n in range(patients))])
        cells.write("mrn,takes,dose\n" if has_doses else "mrn,takes\n")
        for n, own in enumerate(lists):
            more = "," + "; ".join(map("{} = {}".format, own, doses[n])) if has_doses else ""
            cells.write(f"{n:08},{'; '.join(own)}{more}\n")
    with (folder / "drugs.csv").open("w") as items:
        items.write("mrn,drug,dose\n" if has_doses else "mrn,drug\n")
        for place in range(EACH):
            for n, own in enumerate(lists):
                items.write(f"{n:08},{own[place]},{doses[n][place]}\n" if has_doses else f"{n:08},{own[place]}\n")


def rows_of(path: Path, most: int | None = None) -> list[list[str]]:
    with path.open() as file:
        return list(islice(csv.reader(file), 1, most and most + 1))


class Clips:
    """It is given each patient's drugs, and then their doses if the review reads those."""

    def __init__(self, folder: Path, review: Review) -> None:
        from peers import environment

        facts = "(assert (takes ?d))"
        if DOSES in review.parts:
            facts += f" (assert (dose ?d (nth$ (+ {EACH} ?d-index) ?given)))"
        drugs = f"(subseq$ ?given 1 {EACH})" if DOSES in review.parts else "?given"
        self._built = environment(
            "(defglobal ?*stop* = (create$) ?*advice* = (create$) ?*total* = 0)",
            *(part.theirs for part in review.parts if part.theirs),
            "(deffunction solve ($?given) (bind ?*stop* (create$)) (bind ?*advice* (create$)) (bind ?*total* 0)"
            f" (bind ?facts (create$)) (foreach ?d {drugs} (bind ?facts (create$ ?facts {facts})))"
            f" (run) (foreach ?f ?facts (retract ?f)) (create$ (length$ {drugs}) ?*total* ?*stop* ?*advice*))",
        )
        for name, file in ("class", "classes.csv"), ("interacts", "interactions.csv"):
            for first, second in rows_of(folder / file):
                self._built.assert_string(f'({name} "{first}" "{second}")')
        self._patients = [
            [*takes.split("; "), *(float(pair.split(" = ")[1]) for cell in doses for pair in cell.split("; "))]
            for _, takes, *doses in rows_of(folder / "cells.csv", SAMPLE)
        ]
        self.results: dict[int, Any] = {}

    def spells(self) -> Iterator[tuple[int, float]]:
        """Without end, how many patients each had, and its processor time."""
        solve = self._built.find_function("solve")
        for first in cycle(range(0, len(self._patients), SPELL)):
            start = time.thread_time()
            found = [solve(*given) for given in self._patients[first : first + SPELL]]
            spent = time.thread_time() - start
            self.results.update(enumerate(found, first))
            yield len(found), spent

    def compare(self, path: Path) -> None:
        with path.open() as file:
            for index, ours in enumerate(islice(csv.DictReader(file), len(self.results))):
                count, total, *texts = self.results[index]
                advice = [text.removeprefix("URGENT: ") for text in ours.get("advice", "").split(" | ")]
                assert {*ours["stop"].split("; "), *advice} - {""} == set(texts)
                assert (float(ours.get("medicines", count)), float(ours.get("total", 0))) == (count, total)


def side_by_side(command: list[str], folder: Path, clips: Clips) -> tuple[Usage, float]:
    """What a command used, and CLIPS's rate meanwhile."""
    spells = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(usage, command, cwd=folder)
        for spell in clips.spells():
            spells.append(spell)
            if wait([running], REST).done:
                break
    patients, seconds = map(sum, zip(*spells, strict=True))
    return running.result(), patients / seconds


def main(patients: int, names: list[str]) -> None:
    print(hardware())
    ways = {"cells": ["cells.csv"], "with": ["people.csv", "--with", "takes=drugs.csv", "--key", "mrn"]}
    command = [sys.executable, "-m", "hedgerow", "run", "review.rules", "--out", "out.csv", "--table"]
    for name in names:
        with tempfile.TemporaryDirectory() as path:
            # A child's peak memory is never below its parent's, so another process makes the files.
            subprocess.run([sys.executable, __file__, "--write", path, name, str(patients)], check=True)
            clips = Clips(folder := Path(path), REVIEWS[name])
            for way, words in ways.items():
                used, theirs = side_by_side([*command, *words], folder, clips)
                assert used.status == 0, used.output
                clips.compare(folder / "out.csv")
                label = f"{name}: {patients:,} patients, {way}, {used.megabytes:.0f} MB"
                row(label, patients / used.seconds, theirs, "CLIPS")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write_files(Path(sys.argv[2]), REVIEWS[sys.argv[3]], int(sys.argv[4]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, sys.argv[2:] or [*REVIEWS])
