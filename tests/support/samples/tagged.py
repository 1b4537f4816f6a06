"""Photo files that describe themselves, as a picture desk's do."""

import io
import struct
import zlib
from xml.sax.saxutils import escape

import numpy as np
from PIL import ExifTags, Image

_NAMESPACES = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" '
    'xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
    'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"'
)


def picture(seed):
    """Noise that is the same for the same text, and different for another."""
    noise = np.random.default_rng(zlib.crc32(seed.encode(errors="replace")))
    return Image.fromarray(noise.integers(0, 255, (32, 32, 3), np.uint8))


def xmp(caption="", keywords=(), credit="", date="", more=""):
    subjects = "".join(f"<rdf:li>{escape(word)}</rdf:li>" for word in keywords)
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description {_NAMESPACES} photoshop:DateCreated="{date}">'
        '<dc:description><rdf:Alt><rdf:li xml:lang="fr">autre</rdf:li>'
        f'<rdf:li xml:lang="x-default">{escape(caption)}</rdf:li></rdf:Alt></dc:description>'
        f"<dc:subject><rdf:Bag>{subjects}</rdf:Bag></dc:subject>"
        f"<photoshop:Credit>{escape(credit)}</photoshop:Credit>"
        f'{more}</rdf:Description></rdf:RDF></x:xmpmeta> <?xpacket end="w"?>'
    ).encode()


def exif(**tags):
    block = Image.Exif()
    for name, value in tags.items():
        is_nested = name.endswith(("Original", "Digitized", "UserComment"))
        (block.get_ifd(ExifTags.IFD.Exif) if is_nested else block)[ExifTags.Base[name]] = value
    return block.tobytes()


def iim(datasets):
    """Each is (number, bytes) in the application record, or ((record, number), bytes)."""
    numbered = (((2, n) if isinstance(n, int) else n, text) for n, text in datasets)
    return b"".join(struct.pack(">BBBH", 0x1C, *n, len(text)) + text for n, text in numbered)


def jpeg(image, iptc=(), digest=None, **options):
    """`iptc` holds datasets, which Pillow cannot write, and `digest` is their IPTCDigest."""
    image.save(file := io.BytesIO(), "JPEG", **options)
    if not iptc:
        return file.getvalue()
    block = b"Photoshop 3.0\0"
    for code, data in [(0x0404, iim(iptc)), *([(0x0425, digest)] if digest else [])]:
        block += b"8BIM" + struct.pack(">HHI", code, 0, len(data)) + data + b"\0" * (len(data) % 2)
    segment = b"\xff\xed" + struct.pack(">H", len(block) + 2) + block
    return file.getvalue()[:2] + segment + file.getvalue()[2:]


def dng(preview, orientation=1, caption="", as_jpeg=False):
    """A raw file: a sensor's mosaic, which is black, and the camera's preview."""
    import tifffile

    first = [(50706, "B", 4, b"\1\4\0\0"), (274, "H", 1, orientation), (271, "s", 0, "Acme")]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, b"\0\1\1\2")]
    with tifffile.TiffWriter(file := io.BytesIO()) as tiff:
        options = {"description": caption, "metadata": None, "extratags": first}
        tiff.write(np.asarray(preview), photometric="rgb", subfiletype=1, subifds=1, **options)
        tiff.write(np.zeros((96, 128), np.uint16), photometric="cfa", extratags=mosaic)
    if as_jpeg:
        # tifffile has no JPEG encoder of its own, so the tags are pointed at one.
        start = file.seek(0, io.SEEK_END)
        size = file.write(jpeg(preview))
        file.seek(0)
        with tifffile.TiffFile(file) as tiff:
            changes = {"Compression": 7, "StripOffsets": start, "StripByteCounts": size}
            for name, value in {**changes, "PhotometricInterpretation": 6}.items():
                tiff.pages[0].tags[name].overwrite(value)
    return file.getvalue()


def save(folder, path, image=None, **described):
    """Write a JPEG, with XMP if it is described."""
    (file := folder / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(jpeg(image or picture(path), xmp=xmp(**described) if described else b""))
    return file
