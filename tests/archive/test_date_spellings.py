import pytest

from eventa_search.archive.date_spellings import as_iso
from eventa_search.dates import iso_date
from eventa_search.errors import InputError

SPELLINGS = {
    "2018-03-04": [
        *("2018/3/4", "20180304", "2018年3月4日", "2018-03-04 00:00:00", "2018-Mar-04"),
        *("04-MAR-2018", "4-Mar-18", "04MAR2018", "Sunday 4th of March, 2018", "Mar. 4, 2018"),
    ],
    "2018-03-25": ["25/03/2018", "3/25/2018", "25.3.2018 0:00"],
    "2018-03-03": ["03/03/2018"],
    "1968-09-04": ["4 Sept 68"],
    "2018-03-04T18:30:00Z": [
        *("2018:03:04 18:30:00", "2018-03-04 18:30:00 UTC"),
        *("March 4, 2018 at 6:30 pm", "4 March 2018, 6.30pm"),
        *("Sun Mar 4 18:30:00 +0000 2018", "1520188200", "1520188200000"),
    ],
    "2018-03-04T19:30:00+01:00": [
        *("2018-03-04 19:30:00 +0100", "Sun Mar 04 2018 19:30:00 GMT+0100 (Central European Time)"),
    ],
    "2018-03-04T21:30:00-05:00": ["Sun, 04 Mar 2018 21:30:00 EST"],
    "1968": ["1968", "1968.0", "1968年", "1968-00-00", "1968-00-00 00:00:00"],
    "2021-03": [
        *("March 2021", "Mar. 2021", "MAR-2021", "March, 2021", "2021 March", "2021-03", "2021/3"),
        *("03/2021", "3.2021", "2021年3月", "2021-03-00"),
    ],
}


@pytest.mark.parametrize(
    ("text", "iso"), [(text, iso) for iso, texts in SPELLINGS.items() for text in texts]
)
def test_spellings_with_one_meaning(text, iso):
    assert iso_date(as_iso(text)) == iso


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2021", "day and the month"),
        ("04.03.2021 10:00", "day and the month"),
        ("25/03/21", "year could be first or last"),
        ("5123", "spreadsheet's count of days"),
        *((text, "not a date") for text in ("Spring 1968", "13/2021", "1960s")),
        ("44259", "spreadsheet's count of days"),
        *((text, "not a date") for text in ("1968-69", "Mar-21", "4 March", "2021-02-30")),
        *((text, "not a date") for text in ("2021030418", "20210304183000", "yesterday")),
        ("4 Mar 2021 10:00 IST", "not a date"),
        ("4 Mar 2021 - 6 Mar 2021", "not a date"),
    ],
)
def test_nothing_is_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        as_iso(text)
