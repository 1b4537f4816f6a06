import pytest

from eventa_search import Article
from eventa_search.captioning.evidence import gather_evidence

NEWS = "Astronomers have found a comet beyond Neptune."
ADVERT = "Sign up for our science newsletter. Explore the universe with news on discoveries."


@pytest.mark.parametrize(
    "content",
    [
        f"{ADVERT} (CNN){NEWS}",
        f"Ann Other is a producer who has covered space for years. (CNN){NEWS}",
        f"{ADVERT}\n{NEWS}",
        f"{ADVERT}{NEWS}",
        f"{NEWS}\nSky Notes is delivered to thousands of inboxes. You will love it.",
        f"A version of this story appeared in the weekly newsletter. {NEWS}",
    ],
)
def test_an_advert_goes_with_its_pitch(content):
    assert gather_evidence(Article("a", content=content)).text == NEWS


def test_news_of_newsletters_and_signing_up_stays():
    content = "Many lost money by signing up to a scheme. Its owner sent them a newsletter."
    assert gather_evidence(Article("a", content=content)).text == content
