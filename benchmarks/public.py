"""Public tables as one rare class against the rest, without their ids and known leaks."""

import csv

import numpy as np
import polars as pl

from benchmarks.tables import DATA

# Each with the class to find, where that is not the rarest.
TABLES = {
    "haberman": None, "german_credit": None, "ozone_8hr": None, "sick": None, "abalone19": None,
    "wine_quality_white": "4", "stroke": None, "phoneme": None, "telco_churn": None,
    "mammography": None, "online_shoppers": None, "vehicle_claims_fraud": None,
    "bank_marketing": None, "adult": None, "fars": "Possible_Injury",
    "bank-additional": None, "Bank_Personal_Loan_Modelling": None, "mlc_churn": None,
    "polish_bankruptcy": None, "hmeq": None, "ai4i2020": None, "car_insurance_claim": None,
    "vub_credit_costs": None, "hr_job_change": None, "nass_crashes": None, "amazon_access": None,
}  # fmt: skip
_LEFT_OUT = ("id_columns", "group_column", "leak_columns", "miss_cost", "false_alarm_cost")
_SHEETS = {"bank-additional": "bank-additional.csv", "Bank_Personal_Loan_Modelling": "Data"}


def manifests():
    """Each public table's file and facts, by its name."""
    found = {}
    for folder in (DATA, DATA / "hard"):
        with (folder / "MANIFEST.csv").open(encoding="utf-8") as manifest:
            for row in csv.DictReader(manifest):
                if (path := folder / row["file"]).parent.name != "files":
                    found[path.stem] = path, row
    return found


def read(name):
    """The table as it is, and the name of its label."""
    from lopsided import read_table  # The peers' environment reads only the list of tables.

    path, facts = manifests()[name]
    target = facts.get("label") or facts["target"]
    return read_table(path, target, sheet=_SHEETS.get(name)), target


def load(name, positive=None):
    """A pandas frame, and labels of 0 and 1."""
    (X, target), facts = read(name), manifests()[name][1]
    labels = X.drop_in_place(target).cast(str)
    unwanted = ";".join(
        facts.get(key, "") for key in _LEFT_OUT if key != "leak_columns" or "target" in facts
    )
    X = X.drop(unwanted.split(";"), strict=False)
    X = X.with_columns(pl.col(pl.Categorical, pl.Enum).cast(str), pl.col(pl.Decimal).cast(float))
    positive = positive or TABLES.get(name) or labels.value_counts(sort=True)[-1, 0]
    return X.to_pandas(), np.asarray(labels == positive, int)
