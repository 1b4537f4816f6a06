"""Any photo a user has, as the RGB pixels that a viewer would show."""

import functools
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from eventa_search.errors import PhotoError
from eventa_search.imaging.raw import raw_preview

PhotoLike = str | os.PathLike[str] | bytes | Image.Image

MAX_PIXELS = 120_000_000
_QUERY_SIDE = 1100
# Raster formats only: Pillow would hand a PostScript file to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF", "JPEG2000", "PPM")
_NEARLY_WHITE = 235
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = [_UPRIGHT[orientation] for orientation in range(5, 9)]


def open_photo(photo: PhotoLike, *, size: int | None = None) -> Image.Image:
    """Decode a photo into a new image: upright, in sRGB, with transparent parts white.

    `size` says that the shorter side need be no larger, which lets a big JPEG decode faster.
    """
    with opened(photo) as image:
        if size and image is not photo:
            image.draft(None, (size, size))
        return _as_shown(image)


def open_query(photo: PhotoLike) -> Image.Image:
    """Decode a photo to trace or caption, no larger than that work can use."""
    image = open_photo(photo, size=_QUERY_SIDE)
    factor = min(image.size) // _QUERY_SIDE
    return image.reduce(factor) if factor > 1 else image


def shown_size(photo: PhotoLike) -> tuple[int, int]:
    """The width and height that `open_photo` would give, from the header alone."""
    with opened(photo) as image:
        # Pillow turns a TIFF itself, and would decode a PNG to look for Exif after its pixels.
        is_settled = image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info)
        is_on_its_side = not is_settled and _turn_upright(image) in _QUARTER_TURNS
        return (image.height, image.width) if is_on_its_side else image.size


@contextmanager
def opened(photo: PhotoLike) -> Iterator[Image.Image]:
    """A photo with only its header read. Any failure inside the block is a `PhotoError`."""
    if not isinstance(photo, str | os.PathLike | bytes | Image.Image):
        raise PhotoError(f"a photo is a path, bytes or a PIL image, not {type(photo).__name__}.")
    try:
        if isinstance(photo, Image.Image):
            yield photo
            return
        _set_up_pillow()
        file = io.BytesIO(photo) if isinstance(photo, bytes) else photo
        with raw_preview(photo) or Image.open(file, formats=_FORMATS) as image:
            _check_size(image)
            yield image
    # Pillow's decoders report damage with many unrelated types of exception.
    except Exception as error:
        name = f"photo {os.fspath(photo)}" if isinstance(photo, str | os.PathLike) else "the photo"
        raise PhotoError(f"{name} cannot be read: {_cause(error)}.") from error


@functools.cache
def _set_up_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    # MAX_PIXELS is the limit here, and damaged metadata does not affect the pixels.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", ".*(EXIF|Metadata|Truncated File Read)", module=r"PIL\.")


def _cause(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return f"it has more than {MAX_PIXELS:,} pixels. Scale it down"
    if isinstance(error, UnidentifiedImageError):
        return "it is not a JPEG, PNG, WebP, GIF, TIFF, BMP, AVIF, HEIF or camera raw image"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width or not image.height:
        raise ValueError("it has no pixels")


def _as_shown(image: Image.Image) -> Image.Image:
    _check_size(image)
    image.load()
    shown = _in_srgb(_opaque(_eight_bit(image)), image.info.get("icc_profile"))
    # Without the metadata, opening the result again changes nothing.
    shown.info = {}
    turn = _turn_upright(image)
    return shown if turn is None else shown.transpose(turn)


def _turn_upright(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    # A viewer shows a photo whose EXIF block is junk.
    except Exception:
        return None


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep greyscale down, where Pillow's own conversion would clip it to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    peak = float(values.max())
    ranges = (65535,) if image.mode.startswith("I;16") else (1, 255, 65535)
    white = next((limit for limit in ranges if peak <= limit), peak)
    return Image.fromarray((values * (255 / white)).clip(0, 255).round().astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image
    layer = (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
    page = _laid_on("white", layer)
    # A white logo would vanish, and be the same picture as every other.
    vanishes = np.asarray(page.convert("L")).min() >= _NEARLY_WHITE
    is_drawn = layer.getchannel("A").getbbox() is not None
    return _laid_on("dimgrey", layer) if vanishes and is_drawn else page


def _laid_on(colour: str, layer: Image.Image) -> Image.Image:
    page = Image.new("RGB", layer.size, colour)
    page.paste(layer, mask=layer)
    return page


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # A viewer ignores a profile that is damaged or is for another colour space.
        with suppress(ImageCms.PyCMSError, OSError):
            return ImageCms.applyTransform(image, _to_srgb(profile, image.mode)) or image
    return image.convert("RGB")


@functools.lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    # Without its one-pixel cache, a transform can be shared by threads.
    return ImageCms.buildTransform(
        ImageCms.ImageCmsProfile(io.BytesIO(profile)),
        ImageCms.createProfile("sRGB"),
        mode,
        "RGB",
        flags=ImageCms.Flags.NOCACHE,
    )
