"""Birds: the manager has a table of attributes, and workers say yes as often as real people did."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.adaptive_runs import Setting
from benchmarks.datasets import read_rows
from crowdcode.core.questions import Scheme
from crowdcode.core.simulation.crowds import crowd_with_rates
from crowdcode.core.taxonomy import table_questions

N_SPECIES = 200


def bird_setting(data: Path, species: Sequence[int] = range(N_SPECIES)) -> Setting:
    """`species` are numbers of rows in the tables of CUB-200."""
    table, percent_yes = (read_rows(data / "taxonomies" / name) for name in ("cub200.csv", "cub200_percent_yes.csv"))
    rows = {table[number].pop("class"): table[number] for number in species}
    scheme, rates, questions = Scheme(tuple(rows)), {}, {}
    for attribute in table[species[0]]:
        column = {name: [row[attribute] == "1"] for name, row in rows.items()}
        # A simulated worker knows a question by its yes classes, so of attributes that share them the first is kept.
        for question in table_questions(scheme, [attribute], column):
            questions.setdefault(question.yes, question)
            rates.setdefault(question.yes, [float(percent_yes[number][attribute]) / 100 for number in species])
    return Setting(
        replace(scheme, questions=tuple(questions.values())),
        lambda seed: crowd_with_rates(lambda true_class, yes: rates[yes][true_class], seed),
    )
