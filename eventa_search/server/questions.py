"""All that a request may say. Nothing here names code, a file or an address."""

from typing import Annotated, Any, get_origin

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from eventa_search.recipes.caption import MOST_WORDS, Style
from eventa_search.server.photos import Size

MOST_HITS = 200
MOST_UPLOAD_BYTES = 32_000_000
_A_CLAIM = "A flood in Valencia in October 2024"

HitCount = Annotated[int, Field(ge=1, le=MOST_HITS, description="How many hits.")]
Grouping = Annotated[bool, Field(description="Fold near-duplicates into one hit.")]


class Question(BaseModel):
    """A misspelt filter is refused, where ignoring it would give a wrong answer."""

    model_config = ConfigDict(extra="forbid")


class Filtered(Question):
    since: str | None = Field(None, description="Only from this ISO 8601 date on.")
    until: str | None = Field(None, description="Only up to and including this date.")
    where: list[str] = Field([], description="A condition, such as width>=2000. Repeatable.")
    must: list[str] = Field([], description="A word or phrase that a hit has. Repeatable.")
    without: list[str] = Field([], description="A word or phrase that it lacks. Repeatable.")

    @property
    def filters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Filtered.model_fields}

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends the fields that were left empty too."""
        optional = cls.model_fields.keys() - {"q"}
        return {
            name: [item for item in value if item != ""] if isinstance(value, list) else value
            for name, value in given.items()
            if value != "" or name not in optional
        }


class TextQuestion(Filtered):
    q: str | None = Field(
        None,
        description="A description of the event or the photo, as plain text.",
        examples=["Rescuers row past a flooded church"],
    )
    k: HitCount = 10


class ImagesQuestion(TextQuestion):
    group: Grouping = False


class FacetsQuestion(TextQuestion):
    field: str = Field(description="The field whose values are counted.", examples=["credit"])
    k: int = Field(50, ge=1, le=10_000, description="How many values.")
    articles: bool = Field(False, description="Count articles, not photos.")


class SimilarQuestion(Filtered):
    id: str = Field(description="A hit's image_id.")
    k: HitCount = 10
    group: Grouping = False


class ShortlistQuestion(Question):
    id: list[str] = Field(
        min_length=1, max_length=MOST_HITS, description="An image_id. Repeatable."
    )


class ArticleQuestion(Question):
    id: str = Field(description="A hit's article_id.")


class PhotoDetailsQuestion(Question):
    id: str = Field(description="A hit's image_id.")


class PhotoQuestion(PhotoDetailsQuestion):
    size: Size = Field("original", description="The archive's own file, or a smaller JPEG.")


class Upload(Question):
    photo: UploadFile = Field(description=f"At most {MOST_UPLOAD_BYTES // 10**6} MB.")


class SimilarUploadQuestion(Upload, Filtered):
    k: HitCount = 10
    group: Grouping = False


class SourceQuestion(Upload):
    k: HitCount = 10
    preview: bool = Field(False, description="Also return the photo as it was read, as a data URL.")


class CheckQuestion(Upload):
    claim: str = Field(description="What is said of the photo.", examples=[_A_CLAIM])


class ReportQuestion(Upload):
    claim: str | None = Field(
        None, description="What is said of the photo, if that is to be checked."
    )


class CaptionQuestion(Upload):
    style: Style | None = Field(None, description="By default, the recipe's.")
    words: int | None = Field(None, ge=1, le=MOST_WORDS, description="The most words to write.")
    article_id: str | None = Field(None, description="The photo's article, if it is known.")


def is_repeatable(name: str, path: str) -> bool:
    kind = ShortlistQuestion if path.endswith("/shortlist") else Filtered
    field = kind.model_fields.get(name)
    return field is not None and get_origin(field.annotation) is list
