"""Designs codes for a scheme and a crowd. Several searches each put up a code, and the real error model picks one."""

import numpy as np

from crowdcode.core.arrays import Bools
from crowdcode.core.crowd import Crowd
from crowdcode.core.planning.algebraic import hadamard_columns
from crowdcode.core.planning.columns import ColumnSource, Menu, free_columns
from crowdcode.core.planning.enumeration import Enumeration
from crowdcode.core.planning.limits import require_codable
from crowdcode.core.planning.model import AnswerModel, equal_shares
from crowdcode.core.planning.prediction import COMPARING, THOROUGH, Effort, Prediction, predict_error
from crowdcode.core.planning.rivalry import Rivalry
from crowdcode.core.planning.search import Growth, anneal, replace_columns, separating_columns, tells_all_apart
from crowdcode.core.questions import Scheme, code_matrix

_BOLDNESS = (0.55, 0.8)
"""Tilts to search with, as fractions of a typical column's best. The first is seldom far from the best."""

_TREE_DISCOUNT = 0.7
"""In a tree, a class whose own question goes wrong ties with many rivals at once. The summed bounds count that one
error once per rival, and so overrate the questions about groups."""

# Searches are bounded by counted work, never by the clock, so that a plan is the same on every run.
_ANNEALING_WORK = 2.5e7
_ANNEALING_WORK_PER_CLASS = 3e5
_SECOND_OPINION_WORK = 2e9
_MAX_SWEEPS = 10
_POLISHING_WORK = 4e7
_WORK_PER_TRIAL = 4e5
_SHORT_MENU = 32


class Designer:
    """Its codes use only the scheme's questions, if it has any, and start with the `kept` columns."""

    def __init__(self, scheme: Scheme, crowd: Crowd, kept: Bools | None = None) -> None:
        require_codable(scheme)
        self.scheme, self.crowd = scheme, crowd
        self.n_classes = len(scheme.classes)
        self.shares = np.array(scheme.shares) if scheme.shares else equal_shares(self.n_classes)
        kept = np.zeros((self.n_classes, 0), dtype=bool) if kept is None else kept
        self.n_kept: int = kept.shape[1]
        self._source = _column_source(scheme)
        empties = [Rivalry.start(self.shares, crowd, self._source.listed, boldness) for boldness in _BOLDNESS]
        self._growths = [Growth(self._source, empty, kept) for empty in empties]
        if not scheme.questions and self.n_classes // 2 <= scheme.max_listed:
            self._growths.insert(1, Growth(Menu(hadamard_columns(self.n_classes)), empties[0], kept))
        self._tree_growth = None
        if isinstance(self._source, Menu) and _is_tree(self._source.columns):
            self._tree_growth = Growth(Menu(self._source.columns, _TREE_DISCOUNT), empties[0], kept)

    def draft(self, size: int) -> Bools:
        """A good code at once. Each is a prefix of the next."""
        return (self._tree_growth or self._growths[0]).code(size)

    def design(self, size: int) -> Bools:
        """The best code that the searches find."""
        if size <= self.n_kept:
            return self.draft(size)
        sweep_work = (size - self.n_kept) * self._source.work
        n_sweeps = min(int((_ANNEALING_WORK + _ANNEALING_WORK_PER_CLASS * self.n_classes) / sweep_work), _MAX_SWEEPS)
        # Annealing on the summed bounds would undo a tree's discount.
        finalists = [self._separated(self.draft(size))] if self._tree_growth else []
        for growth in self._growths:
            if finalists and sweep_work >= _SECOND_OPINION_WORK:
                break
            code = growth.code(size)
            if n_sweeps:
                code = anneal(code, growth.rivalry(code), self._source.restarted(), self.n_kept, n_sweeps)
            finalists.append(self._separated(code))
        if self.crowd.pair_covariance:
            finalists += [_partners_alike(code, self.n_kept) for code in finalists]
        return self._polished(self._best(finalists))

    def predict(self, code: Bools, effort: Effort = THOROUGH) -> Prediction:
        return predict_error(code, self.crowd, self.shares, effort)

    def rivalry(self, code: Bools) -> Rivalry:
        return self._growths[0].rivalry(code)

    def _separated(self, code: Bools) -> Bools:
        """With its last columns given up to tell all classes apart, if up to half of them can do that.

        A code that cannot name some class at all may have a low error, but nobody wants it.
        """
        size = n_staying = code.shape[1]
        while n_staying >= max(self.n_kept, size // 2):
            staying = code[:, :n_staying]
            extra = separating_columns(staying, self._source, size // 2 + 1)
            if n_staying + len(extra) <= size:
                return np.column_stack([staying, *extra, code[:, n_staying + len(extra) :]])
            n_staying = size - len(extra)
        return code

    def _polished(self, code: Bools) -> Bools:
        """Improved on its exact error, where that is cheap."""

        def enumeration(code: Bools) -> Enumeration:
            return Enumeration(AnswerModel(code, self.crowd, self.shares))

        n_trials = int(_POLISHING_WORK / (_WORK_PER_TRIAL + 2 * enumeration(code).work))
        if n_trials < 10:
            return code
        menu = self._source.columns if isinstance(self._source, Menu) else None
        alternatives = menu if menu is not None and menu.shape[1] <= _SHORT_MENU else np.unique(code, axis=1)

        def error_of(trial: Bools) -> float:
            exact = enumeration(trial)
            return exact.error() if exact.work < _POLISHING_WORK / 10 else 1.0

        return replace_columns(code, alternatives, error_of, self.n_kept, n_trials)

    def _best(self, finalists: list[Bools]) -> Bools:
        distinct = list({code.tobytes(): code for code in finalists}.values())
        if len(distinct) == 1:
            return distinct[0]
        return min(distinct, key=lambda code: (not tells_all_apart(code), self.predict(code, COMPARING).error))


def _column_source(scheme: Scheme) -> ColumnSource:
    if not scheme.questions:
        return free_columns(len(scheme.classes), scheme.max_listed)
    return Menu(code_matrix(list(dict.fromkeys(question.yes for question in scheme.questions)), len(scheme.classes)))


def _is_tree(columns: Bools) -> bool:
    """Whether each class has a column of its own, and any two of the other columns are nested or disjoint."""
    sizes = columns.sum(axis=0)
    groups = columns[:, sizes > 1].astype(np.float32)
    if not columns[:, sizes == 1].any(axis=1).all() or not 0 < groups.shape[1] < len(columns):
        return False
    overlaps = groups.T @ groups
    return bool(np.all((overlaps == 0) | (overlaps == np.minimum.outer(sizes[sizes > 1], sizes[sizes > 1]))))


def _partners_alike(code: Bools, n_kept: int) -> Bools:
    """Reordered so that partners get the same question where possible, which is when their errors can cancel."""
    start = n_kept + n_kept % 2
    order = list(range(start))
    waiting: dict[bytes, int] = {}
    for position in range(start, code.shape[1]):
        question = code[:, position].tobytes()
        if question in waiting:
            order += [waiting.pop(question), position]
        else:
            waiting[question] = position
    return code[:, order + list(waiting.values())]
