"""WordPress's shortcodes, told from the square brackets that reporters put in quotations."""

import re

_CAPTION = re.compile(
    r"\[((?:wp_)?caption)(\s[^\[\]]*)?\]((?:(?!\[/?(?:wp_)?caption).)*+)\[/\1\]", re.DOTALL
)
_CAPTION_ATTRIBUTE = re.compile(r'\scaption="([^"]*)"')
_PLAYER = re.compile(r"\[(embed|audio|video)(?:\s[^\[\]]*)?\][^\[\]\s]*\[/\1\]")
_CODE = re.compile(r"(?<!\[)\[/?([a-z][\w-]*+)(\s[^\[\]]*)?\]")
_CLOSING = re.compile(r"\[/([a-z][\w-]*+)\]")
_SETTING = re.compile(r"""\s+[\w-]{2,}=["'”“\w]""")
# "[video]" within a sentence is a reporter's insertion.
_ALONE = re.compile(r"(^|<p>) *\[(?:gallery|playlist|audio|video)\] *(?=$|</p>)", re.MULTILINE)


def without_shortcodes(body: str) -> str:
    """A caption becomes a figure. Any other code goes, and the words that it encloses stay."""
    if "[" not in body:
        return body
    text = _ALONE.sub(r"\1", _PLAYER.sub("", _CAPTION.sub(_figure, body)))
    closed = set(_CLOSING.findall(text))
    text = _CODE.sub(
        lambda code: "" if code[1] in closed or _SETTING.match(code[2] or "") else code[0],
        text,
    )
    return body if text == body else re.sub(r"\n{3,}", "\n\n", text).strip()


def _figure(code: re.Match[str]) -> str:
    # Before version 3.4, WordPress kept the words in an attribute.
    words = " ".join(_CAPTION_ATTRIBUTE.findall(code[2] or ""))
    return f"<figure><figcaption>{code[3]} {words}</figcaption></figure>"
