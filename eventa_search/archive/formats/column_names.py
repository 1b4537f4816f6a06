"""When two spellings are the name of one column."""

import re
import unicodedata


def plain_name(column: str) -> str:
    """`query_id` for ` Query ID` or `query-id`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", column).strip().casefold())


def match_key(column: str) -> str:
    """The same for `Query ID`, `query_id` and `queryId`. BEIR's `_id` stays apart from `id`."""
    name = plain_name(column)
    return name[:1] + name[1:].replace("_", "")
