"""Learn the shipped hepatitis, wbcd and wdbc rulebases again, each as votes and as a list.

Usage: python examples/learn_shipped.py [FOLDER]    (default: the project's rules/)
"""

import sys
from pathlib import Path

from hedgerow.cli.main import main

DATA = Path(__file__).parent / "data"
CAUTION = "An example learned from old public data. It is not validated for the care of patients."
TABLES = {
    "hepatitis": (
        "Survival in hepatitis",
        "Data: UCI Hepatitis (G. Gong, via B. Cestnik). Its signs are coded 1 and 2. Reading 1 as yes is an"
        " inference from the outcomes, and the units are inferred from the values.",
        ["--ignore", "histology"],
    ),
    "wbcd": (
        "Breast mass, from nine scores of a fine-needle aspirate",
        "Data: UCI Breast Cancer Wisconsin, Original (W. H. Wolberg).",
        [],
    ),
    "wdbc": (
        "Breast mass, from measurements of cell nuclei in an image",
        "Data: UCI Breast Cancer Wisconsin, Diagnostic (Wolberg, Street, Mangasarian).",
        [],
    ),
}


def learn(name: str, form: str, folder: Path) -> int:
    title, credit, options = TABLES[name]
    suffix, kind = ("-list", " (decision list)") if form == "list" else ("", "")
    table = [str(DATA / f"{name}.csv"), "--target", "class", *options, "--form", form]
    wording = ["--describe", str(DATA / f"{name}_questions.csv"), "--title", title + kind]
    notes = ["--note", credit, "--note", CAUTION]
    return main(["learn", "evoc", *table, *wording, *notes, "--out", str(folder / f"{name}{suffix}.rules")])


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "rules"
    sys.exit(max(learn(name, form, folder) for name in TABLES for form in ("votes", "list")))
