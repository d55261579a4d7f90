"""An invented book of consumer loans, with the untidiness of a real one."""

import numpy as np
lazy import polars as pl
lazy from sklearn.utils import check_random_state

from lopsided._runtime.parameters import SEED, check_parameters, whole
from lopsided._runtime.typing import Seed

_DEFAULT_SHARE = 0.04
_FIRST_DAY = np.datetime64("2021-01-01")
_DAYS = 3 * 365
_PURPOSES = {
    "debt consolidation": 0.42,
    "credit card": 0.2,
    "home improvement": 0.13,
    "car": 0.1,
    "medical": 0.06,
    "small business": 0.06,
    "education": 0.03,
}
_HOMES = {"mortgage": 0.47, "rent": 0.4, "own": 0.13}
_REGIONS = {"north": 0.2, "south": 0.28, "east": 0.22, "west": 0.19, "central": 0.11}

_Arrays = dict[str, np.ndarray]


def make_loans(n_rows: int = 20_000, random_state: Seed = 0) -> pl.DataFrame:
    """A polars frame of loans, in date order, whose `status` is "default" for 4% of them.

    Every other column is known on the day of the application. `interest` is what the loan earns
    if it is repaid, so it is the cost of refusing a good one, as `amount` is of granting a bad one.
    `income` and `years_employed` have blanks.

    Parameters
    ----------
    n_rows : int, default=20000
        The number of loans.
    random_state : int, RandomState or None, default=0
        Seeds the table.

    Returns
    -------
    polars.DataFrame
        With 16 columns, `status` among them.

    Examples
    --------
    >>> loans = make_loans(1000)
    >>> loans.shape, int((loans["status"] == "default").sum())
    ((1000, 16), 40)
    """

    check_parameters("make_loans", locals(), {"n_rows": whole(2), "random_state": SEED})
    random = check_random_state(random_state)
    people = _applicants(n_rows, random)
    columns = _terms(people, random) | people

    # Logistic noise makes the risk a log-odds; cutting by rank fixes the share of defaults.
    trouble = _risk(columns) + random.logistic(size=n_rows)
    defaulted = trouble.argsort().argsort() >= n_rows - max(1, round(_DEFAULT_SHARE * n_rows))

    undeclared = random.random(n_rows) < np.where(columns["income_verified"], 0, 0.15)
    columns["income"][undeclared] = np.nan
    columns["years_employed"][random.random(n_rows) < 0.07] = np.nan
    return pl.DataFrame(
        {
            "loan_id": [f"LN-{number:07d}" for number in range(1, n_rows + 1)],
            "application_date": _FIRST_DAY + np.sort(random.randint(_DAYS, size=n_rows)),
            **columns,
            "status": np.where(defaulted, "default", "repaid"),
        },
        nan_to_null=True,
    ).cast({"income": pl.Int64, "years_employed": pl.Int64})


def _applicants(n_rows: int, random: np.random.RandomState) -> _Arrays:
    def draw(shares: dict[str, float]) -> np.ndarray:
        return random.choice(list(shares), n_rows, p=list(shares.values()))

    # One unseen trait ties income, debt, score and tenure together.
    standing = random.normal(size=n_rows)
    score = random.normal(700 + 35 * standing, 42).clip(480, 850)
    return {
        "income": random.lognormal(11 + 0.25 * standing, 0.42).round(-2),
        "debt_ratio": random.beta(3, 9 * np.exp(0.15 * standing)).round(3),
        "credit_score": score.round().astype(np.int64),
        "years_employed": np.floor(random.gamma(1.5, 4.5 * np.exp(0.2 * standing))).clip(0, 40),
        "purpose": draw(_PURPOSES),
        "home_ownership": draw(_HOMES),
        "region": draw(_REGIONS),
        "income_verified": random.random(n_rows) < 0.62,
        "has_cosigner": random.random(n_rows) < 0.11,
    }


def _terms(people: _Arrays, random: np.random.RandomState) -> _Arrays:
    n_rows = len(people["income"])
    amount = (people["income"] * random.lognormal(-1.75, 0.6, n_rows)).clip(1000, 50_000).round(-2)
    long_term = random.random(n_rows) < amount / 45_000
    months = np.where(long_term, 60, random.choice([24, 36], n_rows, p=[0.25, 0.75]))
    priced = 11 + 0.045 * (700 - people["credit_score"]) + 1.5 * long_term
    rate = random.normal(priced, 1.4).clip(4, 29).round(2)
    monthly = rate / 1200
    payment = amount * monthly / (1 - (1 + monthly) ** -months)
    return {
        "amount": amount.astype(np.int64),
        "interest": (payment * months - amount).round(2),
        "rate": rate,
        "term_months": months,
    }


def _risk(loans: _Arrays) -> np.ndarray:
    """The log-odds of default, up to a constant: a few slopes, a cliff and two risky pockets."""
    burden = loans["amount"] / loans["income"]
    new_in_job = loans["years_employed"] < 2
    renting = loans["home_ownership"] == "rent"
    return (
        0.008 * (700 - loans["credit_score"])
        + 0.02 * np.maximum(630 - loans["credit_score"], 0)
        + 9 * np.maximum(loans["debt_ratio"] - 0.35, 0)
        + 1.5 * burden
        + 2.2 * ((burden > 0.35) & renting)
        + 3.0 * ((loans["purpose"] == "small business") & (loans["years_employed"] < 4))
        + 0.4 * new_in_job
        + 0.3 * (loans["term_months"] == 60)
        - 0.4 * loans["income_verified"]
        - 0.9 * loans["has_cosigner"]
    )
