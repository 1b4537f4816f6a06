import pytest

from eventa_search import Article, Photo
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.extractive.dating import spoken_date
from eventa_search.captioning.frames import photo_date_sentence, story_frame
from eventa_search.captioning.grounding import Grounds


@pytest.mark.parametrize(
    ("date", "spoken", "too_exact"),
    [
        ("2020-12-31T21:30-05:00", "December 31, 2020", "January 1, 2021"),
        ("2021-03", "March 2021", "March 1, 2021"),
        ("1968", "1968", "January 1968"),
    ],
)
def test_a_caption_gives_the_local_day_and_no_more_than_is_known(date, spoken, too_exact):
    article, photo = Article("a", "Fireworks", "A crowd met.", date), Photo("p", date=date)
    evidence = gather_evidence(article, photo)
    assert f"{spoken_date(date[:7])} news story" in story_frame(evidence, [], headline=False)
    assert photo_date_sentence(evidence) == f"The photo is dated {spoken}."
    grounds = Grounds(evidence, article, photo)
    assert grounds.sentence(f"A crowd met in {spoken}.").unsupported == ()
    assert grounds.sentence(f"A crowd met in {too_exact}.").unsupported == (too_exact,)
