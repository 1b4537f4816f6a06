"""The items of a feed or a WordPress export. Nothing is fetched, and no entity expanded."""

from collections.abc import Iterator
from typing import Any

from eventa_search.archive.formats.input_file import InputFile
from eventa_search.archive.limits import MOST_NESTING, check_record_size, too_deep
from eventa_search.errors import InputError

_ROOTS, _ITEMS = ("rss", "feed", "RDF"), ("item", "entry")
# RSS 2 has a channel between the root and its items.
_DEEPEST_ITEM = 3
_CHUNK = 2**16
# XML forbids these, but WordPress exports whatever was pasted into a post.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_WITHOUT_CONTROLS = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))


def xml_items(file: InputFile) -> Iterator[tuple[str, Any]]:
    """Each item's place and its element, which is emptied when the next is asked for."""
    from lxml import etree

    parser = etree.XMLPullParser(
        ("start", "end"),
        encoding="utf-8" if file.encoding else None,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,
    )
    depth = size = count = 0
    try:
        for chunk in _chunks(file):
            check_record_size(size, f"{file.path}, item {count + 1}")
            size += len(chunk)
            parser.feed(chunk)
            for event, element in parser.read_events():
                if not depth:
                    _check_root(element, file)
                depth += 1 if event == "start" else -1
                if depth > MOST_NESTING:
                    raise too_deep(f"{file.path}, item {count + 1}")
                if event == "end" and 0 < depth < _DEEPEST_ITEM and local_name(element) in _ITEMS:
                    count, size = count + 1, 0
                    yield f"{file.path}, item {count}", element
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        is_encoding = error.code == etree.ErrorTypes.ERR_INVALID_ENCODING
        fix = f"Name its encoding with {file.option}" if is_encoding else "Export it again"
        raise InputError(
            f"{file.path} is cut short or not valid XML ({error.msg}). {fix}."
        ) from error


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Any, *paths: str) -> str:
    """The text at the first of the paths that has any."""
    found = (child for path in paths for child in element.iterfind(path))
    return next(filter(None, ("".join(child.itertext()).strip() for child in found)), "")


def _chunks(file: InputFile) -> Iterator[bytes]:
    """With no byte order mark and no encoding named, the parser follows the XML declaration."""
    with file.text() if file.encoding else file.opened() as stream:
        chunk = stream.read(_CHUNK).lstrip()
        while chunk:
            yield (chunk.encode() if isinstance(chunk, str) else chunk).translate(_WITHOUT_CONTROLS)
            chunk = stream.read(_CHUNK)


def _check_root(root: Any, file: InputFile) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(
            f"{file.path} declares XML entities, which are never expanded. Export it without them."
        )
    if local_name(root) not in _ROOTS:
        raise InputError(
            f"{file.path} is XML or HTML, but not RSS, Atom or a WordPress export: it begins with "
            f"<{local_name(root)}>. Export it as one of those, or as CSV, JSON or Parquet."
        )
