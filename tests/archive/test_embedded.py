import pillow_heif
import pytest
from PIL import PngImagePlugin

from eventa_search.archive.photos.embedded import read_description
from eventa_search.errors import PhotoError
from eventa_search.values import Description
from tests.support.tagged import exif, jpeg, picture, xmp

SAID = Description(
    "Zoë & 李 <wave>", ("port", "Málaga"), "Agência Lusa", "2021-03-04T18:30:00+01:00"
)
PACKET = xmp(SAID.caption, SAID.keywords, SAID.credit, "2021-03-04T18:30:00+01:00")


@pytest.fixture
def read(tmp_path):
    def run(**blocks):
        (tmp_path / "a.jpg").write_bytes(jpeg(picture("a"), **blocks))
        return read_description(tmp_path / "a.jpg")

    return run


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_xmp_is_read_from_every_format_that_holds_it(tmp_path, suffix):
    pillow_heif.register_heif_opener()
    (chunks := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", PACKET.decode())
    options = {"png": {"pnginfo": chunks}, "tif": {"tiffinfo": {700: PACKET}}}
    picture("a").save(file := tmp_path / f"a.{suffix}", **options.get(suffix, {"xmp": PACKET}))
    assert read_description(file) == SAID


def test_iptc_and_exif_say_the_same_as_xmp(read):
    texts = [(120, SAID.caption), (25, "port"), (25, "Málaga"), (110, SAID.credit)]
    iptc = [(n, text.encode()) for n, text in [*texts, (55, "20210304"), (60, "183000+0100")]]
    assert read(iptc=iptc) == SAID
    block = exif(
        ImageDescription=SAID.caption.encode(),
        XPKeywords="port; Málaga\0".encode("utf-16-le"),
        Artist=SAID.credit.encode(),
        DateTimeOriginal="2021:03:04 18:30:00",
        OffsetTimeOriginal="+01:00",
    )
    assert read(exif=block) == SAID


def test_each_field_comes_from_the_first_block_that_has_it(read):
    found = read(
        xmp=xmp(caption="Newest"),
        iptc=[(120, b"Older"), (110, "Müller’s".encode("cp1252")), (80, b"Ann"), (90, b"Oslo")],
        exif=exif(ImageDescription="Oldest", Copyright="CC BY", DateTimeOriginal="2001:02:03"),
    )
    others = {"place": "Oslo", "creator": "Ann", "copyright": "CC BY"}
    assert found == Description("Newest", (), "Müller’s", "2001-02-03", others)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        (b"19680500", "1968-05"),
        (b"19680000", "1968"),
        (b"1968", "1968"),
        (b"19680231", None),
        (b"19681300", None),
        (b"00000000", None),
        (b"spring", None),
    ],
)
def test_a_date_may_be_vague_but_not_impossible(read, written, date):
    assert read(iptc=[(55, written)]).date == date


def test_a_headline_stands_in_for_a_cameras_own_caption(read):
    block = exif(ImageDescription="OLYMPUS DIGITAL CAMERA   ")
    assert read(exif=block) == Description()
    assert read(exif=block, iptc=[(105, b"Bridge opens")]).caption == "Bridge opens"


def test_a_junk_block_leaves_the_others_readable(read):
    entities = b'<!DOCTYPE x [<!ENTITY a "lol">]>' + PACKET[PACKET.index(b"<x:xmpmeta") :]
    for packet in (PACKET[:200], entities):
        found = read(xmp=packet, exif=b"Exif\0\0junk", iptc=[(120, b"Kept")])
        assert found == Description("Kept")


def test_long_fields_are_cut_just_past_the_limits(read):
    found = read(xmp=xmp("x" * 10_001, [f"k{n}" for n in range(501)]))
    assert (len(found.caption), len(found.keywords)) == (10_000, 500)


def test_a_file_that_is_no_photo_is_named(tmp_path):
    (tmp_path / "page.jpg").write_text("<html>")
    with pytest.raises(PhotoError, match=r"page\.jpg.*not a JPEG"):
        read_description(tmp_path / "page.jpg")
