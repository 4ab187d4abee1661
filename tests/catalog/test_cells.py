import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.catalog.cells import NumberReader


@pytest.mark.parametrize(
    ("column", "seconds"),
    [
        (["1.5", "1e2", ".5", "+3"], [1.5, 100, 0.5, 3]),
        (["1,5", "1,250"], [1.5, 1.25]),
        (["1,000", "4,250"], [1, 4.25]),
        (["1,250", "999.5", "1,250.5"], [1250, 999.5, 1250.5]),
        (["1.250", "999,5", "1.250,5", "1 250,5"], [1250, 999.5, 1250.5, 1250.5]),
        (["1.250", "3"], [1.25, 3]),
        (["1:02:03.5", "02:03,5", "90:00"], [3723.5, 123.5, 5400]),
        (["2.5 s", "\uff11\uff0e\uff15"], [2.5, 1.5]),
    ],
)
def test_spellings(column, seconds):
    assert list(map(NumberReader(column).seconds, column)) == seconds


def test_a_number_that_the_table_does_not_settle_is_not_guessed():
    with pytest.raises(ValueError, match="decimals or thousands"):
        NumberReader(["950", "1,250"]).seconds("1,250")


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "1,2,3", "1.2.3", "0:75", "2023-06-14 12:00:00"])
def test_not_times(text):
    with pytest.raises(ValueError, match=r"^is "):
        NumberReader([text]).seconds(text)


@given(st.lists(st.integers(0, 10**9), min_size=1), st.sampled_from([".", ",", ".,", ",.", ", "]), st.integers(1, 6))
def test_any_locale_reads_back(values, marks, decimals):
    numbers = [value / 10**decimals for value in values]
    spelling = str.maketrans({".": marks[0], ",": marks[1:]})
    column = [f"{number:,.{decimals}f}".translate(spelling) for number in numbers]
    assert list(map(NumberReader(column).number, column)) == numbers
