import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_wheel_would_hold_every_package_and_data_file():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    packages, patterns = set(), ["*.py", *settings["package-data"]["*"]]
    for name, folder in settings["package-dir"].items():
        for path in (ROOT / folder).rglob("*.*"):
            if "__pycache__" not in path.parts and not path.name.startswith("."):
                packages.add(".".join([name, *path.parent.relative_to(ROOT / folder).parts]))
                assert any(map(path.match, patterns)), path
    assert packages == set(settings["packages"])
