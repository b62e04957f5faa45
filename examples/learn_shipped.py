"""Learn the shipped hepatitis, wbcd and wdbc rulebases again, each as votes and as a list, and dermatology by RADD.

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
# Tables and programs are written for a shipped rulebase's inputs, so wdbc takes on no others.
WDBC_UNUSED = (
    "mean_radius",
    "mean_perimeter",
    "mean_area",
    "mean_smoothness",
    "mean_compactness",
    "mean_symmetry",
    "texture_error",
    "smoothness_error",
    "concavity_error",
    "concave_points_error",
    "fractal_dimension_error",
    "worst_compactness",
    "worst_fractal_dimension",
)


def learn(name: str, form: str, folder: Path) -> int:
    title, credit, options = TABLES[name]
    suffix, kind = ("-list", " (decision list)") if form == "list" else ("", "")
    if (name, form) == ("wdbc", "votes"):
        options = ["--ignore", ",".join(WDBC_UNUSED)]
    table = [str(DATA / f"{name}.csv"), "--target", "class", *options, "--form", form]
    wording = ["--describe", str(DATA / f"{name}_questions.csv"), "--title", title + kind]
    notes = ["--note", credit, "--note", CAUTION]
    return main(["learn", "evoc", *table, *wording, *notes, "--out", str(folder / f"{name}{suffix}.rules")])


def learn_dermatology(folder: Path) -> int:
    table = [str(DATA / "dermatology.csv"), "--target", "disease", "--error-goal", "0.03"]
    title = "Six red, scaly skin diseases. A certainty ranks them, and is not a probability"
    wording = ["--describe", str(DATA / "dermatology_questions.csv"), "--title", title]
    notes = ["--note", "Data: UCI Dermatology, by N. Ilter and H. A. Güvenir.", "--note", CAUTION]
    return main(["learn", "radd", *table, *wording, *notes, "--out", str(folder / "dermatology.rules")])


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "rules"
    statuses = [learn(name, form, folder) for name in TABLES for form in ("votes", "list")]
    sys.exit(max(*statuses, learn_dermatology(folder)))
