"""A finding as one HTML file that needs nothing else, to hand to an editor."""

import base64
import hashlib
import io
from datetime import UTC, datetime
from importlib.resources import files

from PIL import Image

from eventa_search.search.reporting.finding import (
    VERDICTS,
    SourceFinding,
    file_name,
    heading_of,
    origin_of,
)

_LONGEST_SIDE = 1650


def report_html(finding: SourceFinding, name: str, content: bytes) -> bytes:
    """`name` and `content` are those of the query's file. No path of this machine is written."""
    import jinja2

    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    templates.filters.update(
        data_url=data_url, file_name=file_name, heading=heading_of, origin=origin_of
    )
    page = templates.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.render(
        finding=finding,
        hits=finding.hits,
        check=finding.check,
        verdicts=VERDICTS,
        name=name,
        digest=hashlib.sha256(content).hexdigest(),
        made=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    ).encode(errors="replace")


def data_url(image: Image.Image) -> str:
    small, jpeg = image.copy(), io.BytesIO()
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    small.save(jpeg, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
