"""What cameras and programs write by themselves where a person's words belong."""

import re
from collections.abc import Sequence

_MAKERS = (
    "agfa(?:photo)?|benq|canon|casio|epson|fujifilm|ge|hp|jvc|kodak|konica(?: minolta)?|kyocera|"
    "leica|minolta|nikon|olympus|panasonic|pentax|polaroid|praktica|ricoh|rollei|samsung|sanyo|"
    "sony|toshiba|traveler|vivitar"
)
# Huawei's and Honor's phones name the mode that took the picture.
_MODES = (
    "bmd|brt|bsh|bst|btf|btr|btrhdr|btrmdn|bty|cof|dav|edf|edh|fbt|fbtmdn|fznor|hdr|hdrpl|mde|"
    "nfd|nor|ozedf|oznor|ptfbty|ptr|qrf|rbsh|rbt|rhdr|rpt|rptnb|sdr|sdrpl|srhdr"
)
_BOILERPLATE = re.compile(
    "|".join(
        [
            rf"(?:(?:{_MAKERS}) )?digital ?(?:still ?)?(?:camera|image)",
            r"(?-i:(?:[A-Z\d]+ ){1,2}DIGITAL CAMERA)|SONY DSC|SAMSUNG(?: CSC| CAMERA PICTURES)?",
            rf"(?-i:(?:{_MODES})(?:[A-Z]{{2,4}})?(?:_[A-Za-z]+)*)",
            r"<(?:digimax|kenox|samsung|vluu)\b.*>|DCIM\W?\d.*|Exif_JPEG\w*|_cuva|oplus_\d+",
            r"(?:IMG|DSC[FN]?|_DSC|_MG|DJI|GOPR|PXL|PICT|P)[-_]?\d{4}[\d_-]*(?:\.\w{3,4})?",
            r"default|untitled|screenshot|my beautiful picture|(?:binary|user) comments?|AppleMark",
            r"Created with (?:The )?GIMP|Processed with VSCO.*|LEAD Technologies Inc\..*",
            r"CREATOR: gd-jpeg.*|File written by Adobe Photoshop.*|FBMD[\da-f]+",
            r"Maker:\w+,Date:.*|(?:filter|fileterIntensity) ?: ?-?\d.*;.*|\{\s*\".*\}",
        ]
    ),
    re.IGNORECASE,
)
_ONE_SMALL_WORD = re.compile(r"[a-z][A-Za-z_]{1,15}")


def is_boilerplate(text: str, camera: Sequence[str]) -> bool:
    """`camera` is the make and the model, as Exif has them."""
    names = [name.casefold() for name in camera]
    if {"huawei", "honor"} & {*names} and _ONE_SMALL_WORD.fullmatch(text):
        return True
    return text.casefold() in (*names, " ".join(names)) or bool(_BOILERPLATE.fullmatch(text))
