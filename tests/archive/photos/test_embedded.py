import hashlib
import struct

import pillow_heif
import pytest
from PIL import PngImagePlugin

from eventa_search.archive.photos.embedded import read_description
from eventa_search.errors import PhotoError
from eventa_search.values import Description
from tests.support.samples.tagged import exif, iim, jpeg, picture, xmp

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
    by_artist = SAID.over(Description(metadata={"creator": SAID.credit}))
    assert read(exif=block) == by_artist
    assert read(exif=block, xmp=xmp(date="2021-03-04T18:30:00")) == by_artist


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


def test_the_day_of_a_scan_is_not_the_day_of_the_picture(read):
    found = read(exif=exif(DateTimeDigitized="2019:05:06 10:00:00"))
    assert found == Description(metadata={"digitised": "2019-05-06T10:00:00Z"})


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


def test_a_caption_that_an_iim_only_tool_corrected_is_read_in_its_new_wording(read):
    agency = "The Long-Winded Picture Agency of Europe"
    packet = xmp("Mayor Olsen", ["Łódź"], agency)
    same = [(25, b"?\xf3d?"), (110, agency[:32].encode())]
    before, after = ([(120, caption), *same] for caption in (b"Mayor Olsen", b"Mayor Olson"))
    stale = read(xmp=packet, iptc=after, digest=hashlib.md5(iim(before)).digest())
    assert stale == Description("Mayor Olson", ("Łódź",), agency)
    for digest in (hashlib.md5(iim(after)).digest(), None):
        assert read(xmp=packet, iptc=after, digest=digest).caption == "Mayor Olsen"


@pytest.mark.parametrize(
    ("escape", "encoding", "text"),
    [
        (b"\x1b%G", "utf-8", "Łódź"),
        (b"\x1b-B", "iso8859-2", "Łódź"),
        (b"\x1b(B\x1b.L", "iso8859-5", "Москва"),
        (b"\x1b$)C", "euc_kr", "서울"),
        (b"\x1b$B", "iso2022_jp", "東京"),
        (b"\x1b%G", "cp1252", "Müller"),
    ],
)
def test_iim_is_read_in_the_character_set_that_it_declares(read, escape, encoding, text):
    assert read(iptc=[((1, 90), escape), (120, text.encode(encoding))]).caption == text


def test_exif_3s_utf_8_fields_and_a_copyright_in_two_parts(read):
    block = exif(ImageDescription="Zoë in 東京".encode(), Copyright=b"Photographer\0Agency")
    as_ascii, as_utf_8 = (struct.pack(">HH", 0x010E, kind) for kind in (2, 129))
    assert as_ascii in block
    found = read(exif=block.replace(as_ascii, as_utf_8))
    assert found == Description("Zoë in 東京", metadata={"copyright": "Photographer, Agency"})


def test_locations_events_organisations_and_alt_text(read):
    more = """<core:Location>Wembley Stadium</core:Location>
    <ext:LocationShown><rdf:Bag><rdf:li rdf:parseType="Resource"><ext:City>London</ext:City>
      <ext:Sublocation>Royal Box</ext:Sublocation></rdf:li></rdf:Bag></ext:LocationShown>
    <ext:LocationCreated><rdf:Bag><rdf:li><rdf:Description ext:Sublocation="East Stand"/>
      </rdf:li></rdf:Bag></ext:LocationCreated>
    <ext:Event><rdf:Alt><rdf:li xml:lang="x-default">Cup Final</rdf:li></rdf:Alt></ext:Event>
    <ext:OrganisationInImageName><rdf:Bag><rdf:li>Samsung</rdf:li></rdf:Bag>
      </ext:OrganisationInImageName>
    <core:AltTextAccessibility><rdf:Alt><rdf:li>A raised cup</rdf:li></rdf:Alt>
      </core:AltTextAccessibility>"""
    assert read(xmp=xmp(more=more), iptc=[(40, b"Editorial use only")]).metadata == {
        "location": "Wembley Stadium, Royal Box, London, East Stand",
        "event": "Cup Final",
        "organisations": "Samsung",
        "alt_text": "A raised cup",
        "instructions": "Editorial use only",
    }
    assert read(iptc=[(92, b"Pier 4")]).metadata == {"location": "Pier 4"}


@pytest.mark.parametrize(
    ("written", "comment"),
    [
        (b"ASCII\0\0\0Half time\0\0", "Half time"),
        (b"UNICODE\0" + "Zoë waves".encode("utf-16-be"), "Zoë waves"),
        (b"UNICODE\0" + "Zoë waves".encode("utf-16-le"), "Zoë waves"),
        (bytes(8) + b"Half time   ", "Half time"),
        (bytes(264), None),
        (bytes(8) + b"\x12\xf8\x0f;", None),
        (b"ASCII\0\0\0Screenshot", None),
    ],
)
def test_a_user_comment(read, written, comment):
    assert read(exif=exif(UserComment=written)).metadata.get("comment") == comment


def test_what_a_camera_writes_is_no_caption_and_what_a_person_writes_is(read):
    junk = ["hdr", "dav", "oznorWO", "KODAK Digital Still Camera", "Exif_JPEG_420", "IMG_0412.JPG"]
    for text in [*junk, "<Digimax S500 / Kenox S500>", "Acme Z1"]:
        block = exif(ImageDescription=text, Make="Acme", Model="Z1")
        assert read(exif=block, xmp=xmp(text)) == Description(), text
    assert read(exif=exif(ImageDescription="vivi", Make="HUAWEI")) == Description()
    for text in ("flood", "Dav", "A digital camera", "HDR sunset"):
        assert read(exif=exif(ImageDescription=text)).caption == text
    assert read(xmp=xmp(keywords=["Samsung", "default"])).keywords == ("Samsung", "default")
