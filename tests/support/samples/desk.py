"""A picture desk's small archive: agencies, rights, sizes, and one photo that ran twice."""

from eventa_search import Article, Photo
from tests.support.samples import tagged
from tests.support.samples.archives import write

_TERMS = (
    '<r:UsageTerms xmlns:r="http://ns.adobe.com/xap/1.0/rights/">Editorial use only</r:UsageTerms>'
    '<p:Licensor xmlns:p="http://ns.useplus.org/ldf/xmp/1.0/"><rdf:Seq>'
    '<rdf:li rdf:parseType="Resource"><p:LicensorName>Mill Images</p:LicensorName></rdf:li>'
    "</rdf:Seq></p:Licensor><dc:creator>Zoë Adler</dc:creator>"
)
ARTICLES = [
    Article(
        "REF-1",
        "Corbyn speaks at Wembley",
        "Jeremy Corbyn told a crowd at the stadium that rugby union needs money.",
        "2020-03-01",
        images=[Photo("rally", "2020/march/DSC04821.jpg", metadata={"credit": "Réuters"})],
        metadata={"Section": "Politics", "pages": 3},
    ),
    Article(
        "final",
        "The final at Wembley",
        "A crowd filled the stadium for the rugby league final, and Kennedy scored twice.",
        "2021-05-02",
        images=[
            Photo("rally", "2020/march/DSC04821.jpg", metadata={"Restrictions": "DO NOT REUSE"}),
            Photo("try", "bus_16.04.2022.jpg", "=A try", metadata={"credit": "AP"}),
            Photo("cup", "cup.tif", metadata={"credit": "reuters", "keywords": "cup; silver"}),
        ],
        metadata={"Section": "Sport", "pages": 12},
    ),
    Article("notice", "A crowd is expected", "Roads near the stadium will close."),
]
SIZES = {"2020/march/DSC04821.jpg": (64, 40), "bus_16.04.2022.jpg": (30, 48), "cup.tif": (36, 36)}


def build(folder, **options):
    photos = folder / "photos"
    for path, size in SIZES.items():
        (photos / path).parent.mkdir(parents=True, exist_ok=True)
        tagged.picture(path).resize(size).save(photos / path)
    for path in ("stock/windmill.jpg", "stock/windmill again.jpg"):
        tagged.save(photos, path, tagged.picture("mill"), caption="A crowd by a mill", more=_TERMS)
    return write(folder / "index", ARTICLES, images=photos, **{"stages": ["bm25"], **options})
