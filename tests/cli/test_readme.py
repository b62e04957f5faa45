import re
from pathlib import Path


def test_the_readmes_consultation_is_a_real_one(cli):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    shown = re.search(r"\$ hedgerow consult tibial\n(.*?)```", readme, re.DOTALL)[1]
    rest = cli("consult", "tibial", typed="24\n121 lb\n1.62\n62\ndone\n").out
    for passage in filter(None, shown.split("...\n")):
        _, found, rest = rest.partition(passage)
        assert found, passage
