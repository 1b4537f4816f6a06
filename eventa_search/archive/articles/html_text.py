"""The text and the pictures of an HTML body, as a reader of the page would see them."""

import html
import html.entities
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from eventa_search.archive.articles.shortcodes import without_shortcodes
from eventa_search.archive.limits import MOST_OPEN_TAGS
from eventa_search.errors import InputError

_PARAGRAPHS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"}
    | {"div", "dl", "dt", "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
_UNSEEN = frozenset(
    {"audio", "button", "head", "iframe", "nav", "noscript", "object", "script", "select"}
    | {"style", "svg", "template", "textarea", "title", "video"}
)
_INLINE = "a|b|big|cite|code|em|font|html|i|mark|q|s|small|span|strong|sub|sup|td|th|time|u"
_NAMES = "|".join([*sorted(_PARAGRAPHS | _UNSEEN), _INLINE])
# One `<b>` or `<p>` proves nothing, since prose may compare two things or speak of a tag.
_MARKUP = re.compile(
    rf"</(?:{_NAMES})\s*>|<br\s*/?>|<img\s[^<>]*=|\A\s*<(?:p|div)[\s>]|[.!?\n]<p>", re.IGNORECASE
)
# An opening tag, or what only looks like one. The group is its name.
_OPENING = re.compile(r"<(?!/[a-zA-Z]|[!?])(?:([a-zA-Z][\w:-]*+)(?=[\s/>])([^<>]*+)(>?))?")
_CLOSING = re.compile(r"</([a-zA-Z][\w:-]*+)")
_ATTRIBUTE = re.compile(r"""\s[\w:-]+\s*=\s*["']""")
_NEED_NO_CLOSING = frozenset(
    {*_PARAGRAPHS, *_INLINE.split("|"), "br", "col", "head", "img", "option", "tbody", "wbr"}
)
_CAPTION_CLASS = re.compile(r"(?:^|\s)wp-caption-(?:text|dd)(?:\s|$)")
_FIGURE_CLASS = re.compile(r"(?:^|\s)wp-caption(?:\s|$)")
_DROPPED = re.compile(r"\0|\A\s*<!\[CDATA\[|\]\]>\s*\Z")
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_LARGEST_ICON = 48


@dataclass
class Picture:
    """`offset` counts the characters of text above it."""

    source: str
    offset: int
    alt: str = ""
    caption: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Page:
    text: str
    pictures: list[Picture] = field(default_factory=list)


def read_html(markup: str) -> Page:
    """Text with no markup comes back as it is, but for entities such as `&amp;`."""
    return _page(without_shortcodes(markup), _NEED_NO_CLOSING)


def _page(markup: str, need_no_closing: Collection[str]) -> Page:
    if "<" not in markup or not _MARKUP.search(markup):
        return Page(_ENTITY.sub(_character, markup))
    from lxml import etree

    parser = etree.HTMLParser(target=_Reader(), huge_tree=True)
    body = _DROPPED.sub("", markup)
    parser.feed(_with_text_escaped(body, need_no_closing))
    page: Page = parser.close()
    return page


def plain_line(markup: str) -> str:
    """A title or a caption without its tags. A tag that it never closes is one of its words."""
    text = _page(markup, ("br", "p")).text
    return text if text == markup else " ".join(text.split())


def _with_text_escaped(markup: str, need_no_closing: Collection[str]) -> str:
    """`x<y and a>b` and `<inaudible>` are words, which the parser would take for tags."""
    closed = set(map(str.lower, _CLOSING.findall(markup)))

    def escaped(match: re.Match[str]) -> str:
        name, inside, is_whole = (match[1] or "").lower(), match[2] or "", bool(match[3])
        is_bare = not inside.strip(" \t\r\n/")
        is_tag = name in closed or "=" in inside or (is_bare and name in need_no_closing)
        if (is_whole and is_tag) or _ATTRIBUTE.search(inside):
            return match[0]
        return "&lt;" + match[0][1:]

    return _OPENING.sub(escaped, markup)


def _role(tag: str, classes: str, is_in_a_figure: bool) -> str:
    """WordPress's older figures, and credits, are known by their classes."""
    if _FIGURE_CLASS.search(classes):
        return "figure"
    if _CAPTION_CLASS.search(classes):
        return "figcaption"
    is_credit = is_in_a_figure and tag != "img" and "credit" in classes.lower()
    return "credit" if is_credit and "caption" not in classes.lower() else tag


def _character(entity: re.Match[str]) -> str:
    # html.unescape alone would turn "&notice;" into "¬ice;".
    is_known = entity[1].startswith("#") or entity[1] in html.entities.html5
    return html.unescape(entity[0]) if is_known else entity[0]


class _Reader:
    """Takes the parser's events, which close every tag that they open."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._length = 0
        self._roles: list[str] = []
        self._pending: list[str] = []
        self._pictures: list[Picture] = []
        # For each open figure: how many pictures came before it, its caption and its credit.
        self._figures: list[tuple[int, list[str], list[str]]] = []
        self._open = {"unseen": 0, "paragraph": 0, "pre": 0, "figcaption": 0, "credit": 0}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        shows_a_picture = bool(self._figures) and self._figures[-1][0] < len(self._pictures)
        tag = _role(tag, attributes.get("class", ""), shows_a_picture)
        self._roles.append(tag)
        # The parser looks through every open tag at each stray closing one.
        if len(self._roles) > MOST_OPEN_TAGS:
            raise InputError(
                f"the HTML has more than the limit of {MOST_OPEN_TAGS:,} tags open at once. "
                "Close them, or export the text without markup."
            )
        # A gallery may wrap each photo in a button, and a lazy page name it only in a noscript.
        if tag == "img" and self._roles[-self._open["unseen"] - 1] in ("button", "noscript"):
            self._add_picture(attributes)
        if self._open["unseen"] or tag in _UNSEEN or "hidden" in attributes:
            self._open["unseen"] += 1
        elif tag == "img":
            self._add_picture(attributes)
        elif tag in ("br", "td", "th"):
            self._pending.append("\n" if tag == "br" else " ")
        elif tag in _PARAGRAPHS or tag == "credit":
            self._cross(tag, 1)
            if tag == "figure":
                self._figures.append((len(self._pictures), [], []))

    def end(self, tag: str) -> None:
        tag = self._roles.pop()
        if self._open["unseen"]:
            self._open["unseen"] -= 1
        elif tag in _PARAGRAPHS or tag == "credit":
            self._cross(tag, -1)
            if tag == "figure":
                self._end_figure()

    def data(self, text: str) -> None:
        if self._open["unseen"]:
            return
        # Outside any paragraph tag, WordPress and others mark paragraphs with line breaks.
        keeps_breaks = self._open["pre"] or not self._open["paragraph"]
        self._pending.append(text if keeps_breaks else text.replace("\n", " "))

    def close(self) -> Page:
        self._end_paragraph()
        return Page("\n\n".join(self._paragraphs), self._pictures)

    def _cross(self, tag: str, step: int) -> None:
        self._end_paragraph()
        self._open["paragraph"] += step * (tag != "body")
        if tag in self._open:
            self._open[tag] += step

    def _end_paragraph(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._pending).split("\n"))
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        self._pending.clear()
        if self._open["credit"]:
            self._figures[-1][2].append(text)
        elif self._open["figcaption"] and self._figures:
            self._figures[-1][1].append(text)
        else:
            self._add_paragraph(text)

    def _add_paragraph(self, text: str) -> None:
        if text:
            self._paragraphs.append(text)
            self._length += len(text) + 2

    def _add_picture(self, attributes: Mapping[str, str]) -> None:
        sources = (attributes.get(name, "").strip() for name in _SOURCES)
        source = next((s for s in sources if s and not s.lower().startswith("data:")), None)
        sides = (attributes.get(name, "").removesuffix("px") for name in ("width", "height"))
        is_icon = any(side.isdecimal() and float(side) <= _LARGEST_ICON for side in sides)
        if source and not is_icon:
            if not self._open["paragraph"]:
                self._end_paragraph()
            alt = " ".join(attributes.get("alt", "").split())
            self._pictures.append(Picture(source, self._length, alt))

    def _end_figure(self) -> None:
        first, parts, credit = self._figures.pop()
        for picture in self._pictures[first:]:
            picture.credit = picture.credit or " ".join(" ".join(credit).split())
        if not (caption := " ".join(" ".join(parts).split())):
            return
        uncaptioned = [picture for picture in self._pictures[first:] if not picture.caption]
        for picture in uncaptioned:
            picture.caption = caption
        if not uncaptioned:
            self._add_paragraph(caption)
