"""scikit-learn's logistic regression, whose penalty is `C` up to version 1.9 and `alpha` after."""

lazy from sklearn.linear_model import LogisticRegression


def logistic_regression(C: float, **settings: object) -> LogisticRegression:
    model = LogisticRegression(**settings)
    return model.set_params(**({"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}))
