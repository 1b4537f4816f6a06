import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from eventa_search.errors import PhotoError
from eventa_search.imaging.decode import open_photo, open_query
from tests.support.samples.tracing import photo


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.fixture
def cat():
    return photo("cat").resize((120, 80))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF"])
def test_every_common_format_gives_the_same_picture(cat, format):
    pillow_heif.register_heif_opener()
    image = open_photo(saved(cat, format))
    assert image.mode == "RGB"
    assert difference(image, cat) < 6


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(cat, orientation, format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(saved(cat, "PNG", exif=exif))))
    image = open_photo(saved(cat, format, exif=exif, lossless=True))
    assert difference(image, upright) == 0
    assert difference(open_photo(image), upright) == 0


def test_junk_exif_and_a_junk_profile_are_ignored(cat):
    data = saved(cat, "PNG", exif=b"Exif\0\0junk junk junk", icc_profile=b"junk")
    assert difference(open_photo(data), cat) == 0


def test_a_colour_profile_is_applied(cat):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    image = open_photo(saved(cat, "PNG", icc_profile=swapped))
    assert difference(image, np.asarray(cat)[..., ::-1]) < 1


def test_cmyk_and_sixteen_bits_keep_their_tones(cat):
    assert difference(open_photo(saved(cat.convert("CMYK"), "JPEG", quality=95)), cat) < 3
    deep = Image.fromarray(np.asarray(cat.convert("L")).astype(np.uint16) * 257)
    assert difference(open_photo(saved(deep, "PNG")), cat.convert("L").convert("RGB")) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    image = open_photo(saved(Image.new(mode, (4, 4)), "PNG", **options))
    assert image.getpixel((0, 0)) == (255, 255, 255)


def test_the_callers_image_is_left_alone(cat):
    cat.info["comment"] = "mine"
    before = cat.copy()
    open_photo(cat, size=8).paste("red", (0, 0, 50, 50))
    assert cat == before


def test_a_size_hint_shrinks_a_jpeg_but_not_below_the_hint(cat):
    assert open_photo(saved(cat.resize((1200, 800)), "JPEG"), size=150).size == (300, 200)


def test_each_failure_names_the_file_and_the_cause(cat, tmp_path):
    (tmp_path / "half.jpg").write_bytes(saved(cat, "JPEG")[:1500])
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    causes = {"half.jpg": "truncated", "page.jpg": "not a JPEG", "gone.jpg": "no such file"}
    for name, cause in causes.items():
        with pytest.raises(PhotoError, match=f"{name}.*{cause}"):
            open_photo(tmp_path / name)
    with pytest.raises(PhotoError, match="not NoneType"):
        open_photo(None)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_500, 60_000])
def test_a_huge_photo_is_refused_from_its_header(cat, side):
    data = saved(cat, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(PhotoError, match="more than 120,000,000 pixels"):
        open_photo(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize("suffix", ["jpg", "bmp"])
def test_a_large_query_is_kept_no_larger_than_tracing_needs(suffix, tmp_path):
    Image.new("L", (6000, 4500), 90).save(tmp_path / f"phone.{suffix}")
    assert open_query(tmp_path / f"phone.{suffix}").size == (1500, 1125)
    assert open_query(Image.new("RGB", (2000, 1500))).size == (2000, 1500)
