"""Predicts the error of a fixed code, designs codes, and chooses how many answers to buy."""

from crowdcode.core.planning.design import Designer
from crowdcode.core.planning.prediction import Prediction, majority_code, predict_error
from crowdcode.core.planning.sizing import Choice, best_code, smallest_code

__all__ = ["Choice", "Designer", "Prediction", "best_code", "majority_code", "predict_error", "smallest_code"]
