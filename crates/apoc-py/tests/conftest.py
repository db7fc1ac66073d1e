import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
QUICK = {
    "model": {"kind": "linear"},
    "train": {"epochs": 15},
    "search": {"rounds": 1, "samples": 3},
}
CONFIG = """
[data]
path = "history.csv"
instance = "day"
item = "slot"
target = "price"

[problem]
kind = "top-k"
k = 2
sense = "min"

[model]
hidden = [8]

[train]
epochs = 20

[search]
rounds = 3
samples = 4
"""


def arrays(instances=120, items=6, seed=0):
    """Three features per instance, and positive costs that nearly follow from them."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(instances, 3))
    noise = random.normal(size=(instances, items))
    return x, 20 + 2 * x @ random.normal(size=(3, items)) + 0.1 * noise


def examples(page):
    """A page's Python blocks, but for those that it marks as not tested."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    return [code for code in blocks if not code.startswith("# Not run by the tests")]


@pytest.fixture
def in_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def frame():
    random = np.random.default_rng(1)
    rows = pd.MultiIndex.from_product([range(60), list("abcdef")], names=["day", "slot"])
    table = rows.to_frame(index=False).assign(wind=random.random(360).round(3))
    return table.assign(price=50 - 20 * table.wind + 3 * random.random(360))


@pytest.fixture
def config(tmp_path, frame):
    frame.to_csv(tmp_path / "history.csv", index=False)
    (tmp_path / "config.toml").write_text(CONFIG)
    return tmp_path / "config.toml"


@pytest.fixture
def cli(tmp_path):
    """Runs the command that `APOC` names, or else the one that `cargo build` made."""
    program = shutil.which(os.environ.get("APOC", ROOT / "target/debug/apoc"))
    assert program, "run `cargo build -p apoc-cli`, or set APOC to the command's path"

    def run(*arguments):
        command = [os.path.abspath(program), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout

    return run
