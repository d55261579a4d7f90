import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from lopsided._scoring.ranking import ranking_scores


def test_each_replicate_equals_scikit_learn_without_its_block():
    random = np.random.default_rng(0)
    scores, truth = random.random(300).round(1), random.random(300) < 0.2
    blocks = np.arange(300) % 5
    precision, area = ranking_scores(scores, truth, blocks)
    for place in range(6):
        kept = blocks != place - 1
        assert precision[place] == pytest.approx(average_precision_score(truth[kept], scores[kept]))
        assert area[place] == pytest.approx(roc_auc_score(truth[kept], scores[kept]))
