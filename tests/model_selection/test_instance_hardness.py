import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_val_score

from lopsided.datasets import make_example
from lopsided.model_selection import InstanceHardnessCV

X, y = make_example("overlap")


@pytest.mark.parametrize("pos_label", [None, 0, 1])
def test_rows_are_dealt_in_order_of_class_and_probability(pos_label):
    probability = cross_val_predict(LogisticRegression(), X, y, cv=3, method="predict_proba")
    column = 1 if pos_label is None else pos_label
    order = sorted(range(len(y)), key=lambda row: (y[row], probability[row, column]))
    folds = InstanceHardnessCV(LogisticRegression(), n_splits=3, pos_label=pos_label).split(X, y)
    assert [(list(train), list(test)) for train, test in folds] == [
        (sorted(set(order) - set(order[fold::3])), sorted(order[fold::3])) for fold in range(3)
    ]


def test_frames_and_text_labels_give_the_same_scores():
    folds = InstanceHardnessCV(LogisticRegression())
    words = pl.Series(np.array(["bad", "good"])[y])
    scores = cross_val_score(LogisticRegression(), pl.DataFrame(X), words, cv=folds)
    assert list(scores) == list(cross_val_score(LogisticRegression(), X, y, cv=folds))


def test_groups_are_ignored_with_a_warning():
    with pytest.warns(UserWarning, match="groups"):
        next(InstanceHardnessCV(LogisticRegression()).split(X, y, groups=y))


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        (np.arange(500) % 3, {}, "two classes"),
        (np.zeros(500), {}, "two classes"),
        (y, {"pos_label": 7}, "pos_label=7"),
        (y, {"n_splits": 1}, "n_splits"),
    ],
)
def test_bad_input_is_named(labels, options, words):
    with pytest.raises(ValueError, match=words):
        next(InstanceHardnessCV(LogisticRegression(), **options).split(X, labels))
