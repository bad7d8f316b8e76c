from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.parsing.typed import parse_date_or_moment, parse_shift, spell_shift

MINUTES = st.datetimes(datetime(2001, 1, 1), datetime(2060, 1, 1)).map(
    lambda time: time.replace(second=0, microsecond=0)
)


@pytest.mark.parametrize("clock", [" %H-%M", "_%H-%M-%S", " %I.%M %p", "T%H.%M", " %-I:%M%p"])
@pytest.mark.parametrize("day", ["%Y-%m-%d", "%-d.%-m.%Y"])
@given(time=MINUTES)
def test_a_time_is_read_whatever_parts_its_hours_and_minutes(day, clock, time):
    assert parse_date_or_moment(time.strftime(day + clock)) == time


@pytest.mark.parametrize("text", ["26/05/13", "260513", "46114.5", "2026-05-23T12:30Z"])
def test_a_text_that_could_be_another_local_time_is_refused(text):
    with pytest.raises(ValueError, match=text):
        parse_date_or_moment(text)


def test_midnight_is_a_time_of_day_and_a_date_has_none():
    assert parse_date_or_moment("2026-05-23 00:00") == datetime(2026, 5, 23)
    assert parse_date_or_moment("23.5.2026") == date(2026, 5, 23)


@given(MINUTES, MINUTES)
def test_a_shift_is_spelt_as_it_is_typed(first, second):
    assert first == second or parse_shift(spell_shift(second - first)) == second - first
