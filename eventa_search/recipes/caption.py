"""Settings for captions."""

from typing import Literal, get_args

from pydantic import Field, JsonValue

from eventa_search.recipes.base import Settings
from eventa_search.recipes.own_steps import Code, Parameters

Style = Literal["story", "cutline", "alt"]
LanguageName = Literal["english", "source"]
WrittenPart = Literal["summary", "questions", "description"]
Source = Literal[
    "title", "date", "place", "text", "passages", "entities", "summary", "questions",
    "photo_caption", "photo_date", "description",
]  # fmt: skip

MOST_WORDS = 1000
SMALL_VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
SMALL_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class CaptionSettings(Settings):
    """`words` is the length of a story. `generate` lists the evidence that a model writes first.

    `sources` lists the evidence that the caption's own prompt quotes. `encoder` compares meanings,
    for `windows` and for the Gaussian `length`. `look` has the recipe's `clip` stage read the
    photo. `unverified` says whether a photo with no proved source gets its look-alike's story.
    """

    caller_only = frozenset(
        {"captioner", "model", "revision", "prompts", "generate", "evidence_model"}
        | {
            "evidence_revision",
            "parameters",
            "instruction",
            "endpoint",
            "api_key_env",
            "extra_body",
        }
    )

    captioner: Code = "extractive"
    parameters: Parameters = Field(default={})
    style: Style = "story"
    words: int = Field(default=105, gt=0, le=MOST_WORDS)
    unsupported: Literal["flag", "drop"] = "drop"
    check_meaning: bool = True
    look: bool = True
    language: LanguageName = "english"
    unverified: Literal["describe", "closest"] = "describe"
    unverified_notice: str | None = Field(default=None, pattern=r"\S", max_length=200)
    length: Literal["ceiling", "gaussian"] = "ceiling"
    deviation: float = Field(default=6.0, ge=0.1)
    windows: int = Field(default=0, ge=0)
    window_sentences: int = Field(default=3, gt=0)
    encoder: str = Field(default=SMALL_TEXT_ENCODER, min_length=1)
    encoder_revision: str | None = None

    model: str | None = Field(default=None, min_length=1)
    revision: str | None = None
    prompts: str | None = None
    max_new_tokens: int | None = Field(default=None, gt=0)
    article_words: int = Field(default=400, ge=0)
    sources: tuple[Source, ...] = Field(default=get_args(Source), min_length=1)
    reasoning: bool = False
    fill: bool = True
    instruction: str | None = None
    generate: tuple[WrittenPart, ...] = ()
    evidence_model: str | None = Field(default=None, min_length=1)
    evidence_revision: str | None = None

    endpoint: str | None = None
    api_key_env: str | None = None
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    send_photo: bool = True
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    concurrency: int = Field(default=4, gt=0, le=256)
