"""Run the worked examples in their own folder, which draws their pictures again."""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.tables import path_of

examples = Path("docs/examples").resolve()
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    shutil.copy(path_of("fraud"), "creditcard.parquet")
    for page in sorted(examples.glob("*.md")):
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        exec("".join(blocks), {})
    for picture in Path().glob("*.png"):
        shutil.copy(picture, examples)
