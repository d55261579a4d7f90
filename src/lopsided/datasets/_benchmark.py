"""The 27 benchmark tables of Ding (2011), as published on Zenodo."""

import os
import shutil
import tarfile
import tempfile
import zlib
from collections import OrderedDict
from pathlib import Path, PurePosixPath
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

import numpy as np
lazy from sklearn.datasets import get_data_home
lazy from sklearn.utils import Bunch, check_random_state

from lopsided._runtime.parameters import BOOLEAN, SEED, check_parameters, instance_of, optional
from lopsided._runtime.typing import Seed
from lopsided.exceptions import InputError

URL = "https://zenodo.org/record/61452/files/benchmark-imbalanced-learn.tar.gz"
# In the order of their numbers, which start at 1.
NAMES = (
    "ecoli", "optical_digits", "satimage", "pen_digits", "abalone", "sick_euthyroid",
    "spectrometer", "car_eval_34", "isolet", "us_crime", "yeast_ml8", "scene", "libras_move",
    "thyroid_sick", "coil_2000", "arrhythmia", "solar_flare_m0", "oil", "car_eval_4",
    "wine_quality", "letter_img", "yeast_me2", "webpage", "ozone_level", "mammography",
    "protein_homo", "abalone_19",
)  # fmt: skip
_FILES = {name: f"x{number}data.npz" for number, name in enumerate(NAMES, start=1)}
_TIMEOUT_SECONDS = 60
_RULES = {
    "data_home": optional(instance_of(str, os.PathLike)),
    "filter_data": optional(instance_of(tuple, list)),
    "download_if_missing": BOOLEAN,
    "random_state": SEED,
    "shuffle": BOOLEAN,
    "verbose": BOOLEAN,
}


def fetch_datasets(
    *,
    data_home: str | os.PathLike | None = None,
    filter_data: tuple[str | int, ...] | None = None,
    download_if_missing: bool = True,
    random_state: Seed = None,
    shuffle: bool = False,
    verbose: bool = False,
) -> OrderedDict[str, Bunch]:
    """Load benchmark tables by name, downloading the collection the first time.

    Parameters
    ----------
    data_home : path, optional
        The cache is its `zenodo` folder. By default scikit-learn's data folder.
    filter_data : tuple of names, or of numbers from 1 to 27, optional
        By default every table.
    download_if_missing : bool, default=True
        If False, a table that is missing or damaged raises OSError.
    random_state : int or RandomState, optional
        Seeds the shuffle.
    shuffle : bool, default=False
        Whether to shuffle each table's rows.
    verbose : bool, default=False
        Say when a download starts.

    Returns
    -------
    OrderedDict of Bunch
        By name, each with `data`, `target` (1 for the rare class, -1 for the other) and `DESCR`.

    Examples
    --------
    >>> fetch_datasets(filter_data=("ecoli",))["ecoli"].data.shape  # doctest: +SKIP
    (336, 7)
    """
    check_parameters("fetch_datasets", locals(), _RULES)

    names = NAMES if filter_data is None else [_table_name(choice) for choice in filter_data]
    cache = Path(get_data_home(data_home)) / "zenodo"
    missing = {_FILES[name] for name in names if not _is_sound(cache / _FILES[name])}
    if missing and not download_if_missing:
        raise OSError(f"{cache} lacks a sound {min(missing)}, and `download_if_missing` is False.")
    if missing:
        if verbose:
            print(f"Downloading {URL}")
        _download(cache, missing)

    tables = OrderedDict()
    for name in names:
        with np.load(cache / _FILES[name], allow_pickle=False) as stored:
            X, y = stored["data"], stored["label"]
        if shuffle:
            order = check_random_state(random_state).permutation(len(y))
            X, y = X[order], y[order]
        tables[name] = Bunch(data=X, target=y, DESCR=name)
    return tables


def _table_name(choice: object) -> str:
    if isinstance(choice, str) and choice in NAMES:
        return choice
    if isinstance(choice, int | np.integer) and 1 <= choice <= len(NAMES):
        return NAMES[choice - 1]
    raise InputError(
        f"There is no table {choice!r}. Give a number from 1 to {len(NAMES)}, or one of: "
        f"{', '.join(NAMES)}."
    )


def _is_sound(path: Path) -> bool:
    """Whether it is there, and its checksums hold."""
    try:
        with ZipFile(path) as archive:
            return archive.testzip() is None
    except OSError, EOFError, BadZipFile, zlib.error:
        return False


def _download(cache: Path, needed: set[str]) -> None:
    """Unpack beside the cache and then rename, so that the cache never holds part of a file."""
    cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as staging:
        try:
            _unpack_tables(Path(staging))
        except tarfile.TarError as error:
            raise OSError(f"The download from {URL} is damaged: {error}.") from error
        tables = {path.name: path for path in Path(staging).iterdir() if _is_sound(path)}
        if lacking := needed - tables.keys():
            raise OSError(f"The download from {URL} has no readable {min(lacking)}.")
        for name, path in tables.items():
            path.replace(cache / name)


def _unpack_tables(folder: Path) -> None:
    """Copy out regular files with the expected names. The archive never chooses a path."""
    with (
        urlopen(URL, timeout=_TIMEOUT_SECONDS) as response,
        tarfile.open(fileobj=response, mode="r|*") as archive,
    ):
        for member in archive:
            name = PurePosixPath(member.name).name
            wanted = member.isfile() and name in _FILES.values()
            if wanted and (content := archive.extractfile(member)):
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file)
