"""A made-up report as a scraper leaves it, with no real people, for captions."""

from eventa_search import Article, CaptionRequest, Photo
from eventa_search.captioning.editing import Editor
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner
from eventa_search.captioning.grounding import Grounds
from eventa_search.recipes.caption import CaptionSettings

DEBRIS = [
    "Story highlights",
    "Voss wins in record time",
    "READ",
    "sailing's richest race",
    "(left)",
    "celebrates on the quay",
    "@harbourcup",
    "JUST WATCHED",
    "Hide Caption",
    "Spectators line the harbour wall",
]
CONTENT = (
    "Story highlightsVoss wins in record timeTwelve boats retired (CNN)"
    "Marta Voss won the Harbour Cup in Port Ellery on Sunday, beating the course record by 14 "
    "minutes.She had trailed Ines Calder for two days before a gale split the fleet off "
    "Cape Marrow."
    "READ: Inside sailing's richest race\n"
    "Voss (left) with her navigator after the finish.But the storm forced twelve boats to retire, "
    "including the defending champion's."
    '"I have never been so cold. The waves were like houses," Voss told reporters.'
    "Voss celebrates on the quay with the trophy."
    "What a finish! #HarbourCup — Harbour Cup (@harbourcup) June 9, 2019\n"
    "JUST WATCHEDA night at seaReplayMore Videos ...MUST WATCHA night at sea 02:10"
    "Voss, who grew up in Port Ellery, built her boat in a rented barn over three winters."
    "Calder finished second and said the Harbour Cup had never seen a harder night."
    "The Harbour Cup was first sailed in 1921 and covers 600 miles of open water."
    "Lifeboat crews from Cape Marrow rescued nine sailors from two capsized yachts on Saturday."
    "The lifeboat station was rebuilt in 2016 with money raised by local fishing families."
    "Organisers of the Harbour Cup said they would review the safety rules before next summer."
    "Port Ellery will hold a parade for Voss along the waterfront on Friday.\n"
    "Photos: Harbour Cup 2019Spectators line the harbour wall in the rain.Hide Caption 1 of 2"
    "Photos: Harbour Cup 2019Dara Quill repairs a torn sail.Hide Caption 2 of 2"
)
WINNER = Photo("winner", caption="Marta Voss at the helm during a training run", date="2015-03-02")
LIFEBOAT = Photo("lifeboat", caption="A lifeboat leaves its rebuilt station at Cape Marrow.")
REGATTA = Article(
    "regatta",
    "Marta Voss wins storm-hit Harbour Cup - CNN",
    CONTENT,
    date="2019-06-10T08:00:00Z",
    images=[WINNER, LIFEBOAT],
)


def request(article=REGATTA, photo=None, **options):
    return CaptionRequest(gather_evidence(article, photo), **options)


def edited(article=REGATTA, photo=None, captioner=None, **options):
    """A caption as a searcher would give it, with no index and no model."""
    asked = request(article, photo, **options)
    grounds = Grounds(asked.evidence, article, photo)
    return Editor(CaptionSettings()).edit(captioner or ExtractiveCaptioner(), asked, grounds)


class Says:
    """A captioner with one thing to say, which keeps what it was asked."""

    def __init__(self, text="Marta Voss won the Harbour Cup."):
        self.text, self.requests = text, []

    def caption(self, request):
        self.requests.append(request)
        return self.text
