import pytest

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.errors import InputError, PhotoError
from eventa_search.values import Photo

FILES = ["a.jpg", "2021/03/b.JPEG", "x/same.png", "y/same.png", "v1.2.webp", "cafe\u0301.jpg"]
BINS = [
    *("@Recycle", "#snapshot", "x/#recycle", "$Recycle.Bin", "RECYCLER", "@Recently-Snapshot"),
    *("~snapshot", ".zfs/snapshot", "@GMT-2021.03.04-10.00.00", "trashbox", "A Previews.lrdata"),
]


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "photos"
    for name in [
        *FILES,
        "a.xmp",
        "twin.png",
        "twin.gif",
        "._a.jpg",
        "@eaDir/a.jpg",
        ".thumbnails/a.jpg",
        "../outside.jpg",
        *("a.CR2", "raw/b.nef", "only.dng", "only.nef"),
        *(f"{bin}/b.jpg" for bin in BINS),
    ]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "link.jpg").symlink_to(tmp_path / "outside.jpg")
    (root / "door").symlink_to(tmp_path)
    return PhotoFolder(root)


@pytest.mark.parametrize(
    ("photo", "file"),
    [
        (Photo("a"), "a.jpg"),
        (Photo("a.jpg"), "a.jpg"),
        (Photo("b"), "2021/03/b.JPEG"),
        (Photo("b.jpeg"), "2021/03/b.JPEG"),
        (Photo("x/same"), "x/same.png"),
        (Photo("y/same.png"), "y/same.png"),
        (Photo("v1.2"), "v1.2.webp"),
        (Photo("café"), "cafe\u0301.jpg"),
        (Photo("a", path="./x/same.png"), "x/same.png"),
        (Photo("a", path="2021\\03\\b.jpeg"), "2021/03/b.JPEG"),
        (Photo("B.JPG"), "2021/03/b.JPEG"),
        (Photo("X\\SAME.PNG"), "x/same.png"),
        (Photo("p", path="CAFÉ.JPG"), "cafe\u0301.jpg"),
        (Photo("p", path="a.CR2"), "a.jpg"),
        (Photo("b.nef"), "raw/b.nef"),
        (Photo("only"), "only.dng"),
        (Photo("twin.png"), "twin.png"),
        (Photo("TWIN.GIF"), "twin.gif"),
        (Photo("p", path="C:\\photos\\a.jpg"), "a.jpg"),
        (Photo("https://cdn.example.org/uploads/y/same.png"), "y/same.png"),
        (Photo("/uploads/y/same-800x600.png"), "y/same.png"),
    ],
)
def test_a_photo_is_found(folder, photo, file):
    assert folder.locate(photo) == file


def test_an_absolute_path_inside_the_folder(folder):
    assert folder.locate(Photo("p", path=folder.root / "a.jpg")) == "a.jpg"


@pytest.mark.parametrize(
    ("photo", "reason"),
    [
        (Photo("absent"), "no file"),
        (Photo("a", path="b.JPEG"), "no file"),
        (Photo("a", path="n" * 5000), "no file"),
        (Photo("a", path="a\0.jpg"), "no file"),
        (Photo("same"), "both x/same.png and y/same.png"),
        (Photo("twin"), "both twin.gif and twin.png"),
        (Photo("../outside.jpg"), "outside"),
        (Photo("p", path="x/../../outside.jpg"), "outside"),
        (Photo("p", path="C:\\photos\\outside.jpg"), "outside"),
        (Photo("p", path="/x/../../a.jpg"), "outside"),
        (Photo("https://cdn.example.org/same.png"), "outside"),
        (Photo("p", path="door/outside.jpg"), "outside"),
        (Photo("/uploads/door/outside.jpg"), "outside"),
        (Photo("link"), "outside"),
    ],
)
def test_a_photo_is_refused_with_a_reason(folder, photo, reason):
    with pytest.raises(PhotoError, match=reason):
        folder.locate(photo)


def test_the_root_must_be_a_folder(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        PhotoFolder(tmp_path / "absent")


def test_bins_and_raw_twins_are_not_listed(folder):
    others = ["link.jpg", "only.dng", "raw/b.nef", "twin.gif", "twin.png"]
    assert folder.files == sorted([*FILES, *others])


def test_a_linked_folder_is_listed_once_and_a_loop_is_named(tmp_path, caplog):
    root, disk = tmp_path / "photos", tmp_path / "disks" / "second"
    for file in (root / "own/a.jpg", disk / "Recycled/b.jpg", tmp_path / "private.jpg"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (root / "2019").symlink_to(disk)
    (root / "again").symlink_to(disk)
    (root / "latest").symlink_to(root / "own")
    (root / "self").symlink_to(root / "self")
    (disk / "home").symlink_to(root)
    (disk / "up").symlink_to(disk.parent)
    (disk / "c.jpg").symlink_to(tmp_path / "private.jpg")
    folder = PhotoFolder(root)
    assert folder.files == ["2019/Recycled/b.jpg", "2019/c.jpg", "own/a.jpg"]
    assert folder.locate(Photo("b")) == "2019/Recycled/b.jpg"
    assert "2019/up is passed over" in caplog.text
    with pytest.raises(PhotoError, match="outside"):
        folder.locate(Photo("c"))
