"""Print pip constraints for the oldest versions that `pyproject.toml` allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in [*project["dependencies"], *project["optional-dependencies"]["dask"]]:
    print(re.sub(r"(\[.*\])?>=(.*)", r"==\2.*", requirement))
