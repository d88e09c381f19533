"""Maximum-entropy classifiers as plain weights. Only training needs scikit-learn."""

from collections.abc import Mapping, Sequence

from eeqa.errors import needs_extra

Features = Mapping[str, float]
Weights = dict[str, float]

NEGLIGIBLE = 0.01  # smaller weights are not worth their room in the manifest


def dot(weights: Weights, features: Features) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in features.items()])


def train(rows: Sequence[Features], labels: Sequence[bool], freedom: float) -> Weights:
    """Weights that give the log odds of a true label. The less `freedom`, the nearer to zero they stay."""
    if len(set(labels)) < 2:
        return {}
    with needs_extra("train", "Fitting a cross-event inferencer"):
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
    columns = DictVectorizer()
    model = LogisticRegression(C=freedom, fit_intercept=False, solver="newton-cg")
    model.fit(columns.fit_transform(rows), labels)
    found = zip(columns.feature_names_, model.coef_[0].tolist(), strict=True)
    return {name: round(weight, 3) for name, weight in found if abs(weight) >= NEGLIGIBLE}
