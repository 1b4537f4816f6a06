import numpy as np
import pytest

from eventa_search.archive.photos.embedded import read_description
from eventa_search.errors import PhotoError
from eventa_search.imaging.decode import open_photo
from tests.support.samples.tagged import dng, jpeg, picture

PREVIEW = picture("raw").resize((64, 48))


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_raw_file_is_its_preview_upright(tmp_path, orientation, turns):
    (file := tmp_path / "a.DNG").write_bytes(dng(PREVIEW, orientation, caption="A weir"))
    for photo in (file, file.read_bytes()):
        assert np.array_equal(open_photo(photo), np.rot90(PREVIEW, turns))
    assert read_description(file).caption == "A weir"


def test_a_preview_that_is_a_jpeg():
    shown = open_photo(dng(PREVIEW, 6, as_jpeg=True))
    assert np.array_equal(shown, np.rot90(open_photo(jpeg(PREVIEW)), -1))


def test_an_uploaded_tiff_is_not_taken_for_one(tmp_path):
    PREVIEW.save(tmp_path / "a.tif")
    assert np.array_equal(open_photo((tmp_path / "a.tif").read_bytes()), PREVIEW)


def test_a_damaged_one_is_named(tmp_path):
    (tmp_path / "a.nef").write_bytes(dng(PREVIEW)[:40])
    with pytest.raises(PhotoError, match=r"a\.nef.*raw file with no preview"):
        open_photo(tmp_path / "a.nef")
