"""The bundled table is UCI's Auto MPG."""

from pathlib import Path

import pandas as pd
import pytest

AUTO_MPG = Path(__file__).parents[1] / "data" / "auto-mpg.csv"
UCI_SUMS = {
    "mpg": 9358.8,
    "cylinders": 2171,
    "displacement": 76983.5,
    "horsepower": 40952,
    "weight": 1182229,
    "acceleration": 6196.1,
    "model_year": 30252,
    "origin": 626,
}


@pytest.fixture(scope="module")
def cars():
    return pd.read_csv(AUTO_MPG, na_values="?", keep_default_na=False)


def test_it_has_every_row_and_column(cars):
    assert list(cars.columns) == [*UCI_SUMS, "name"]
    assert len(cars) == 398


def test_column_sums_are_those_of_uci(cars):
    assert cars.sum(numeric_only=True).to_dict() == pytest.approx(UCI_SUMS, rel=1e-12)


def test_only_six_horsepowers_are_unknown(cars):
    unknown = cars.isna().sum()
    assert unknown[unknown > 0].to_dict() == {"horsepower": 6}


def test_rows_are_sorted_by_year(cars):
    assert cars["model_year"].is_monotonic_increasing
