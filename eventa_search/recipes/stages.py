"""Stages: the parts of an index that a recipe needs built."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from eventa_search.recipes.analysers import ENGLISH, AnalyserName
from eventa_search.recipes.base import Settings
from eventa_search.recipes.own_steps import Code, Parameters

Unit = Literal["article", "passage", "photo"]


class StageKind(Settings):
    """A kind names the code that serves it, so that no caller need ask which kind it has.

    `part_writer` makes its files for searching, and `reading_class` searches them for a text.
    """

    unit: ClassVar[Unit]
    part_writer: ClassVar[str]
    reading_class: ClassVar[str]


class LuceneStage(StageKind):
    """Lucene fields for BM25. `text = "raw"` indexes the title and text as given, in one field."""

    unit = "article"
    part_writer = "index.derive:lucene_part"
    reading_class = "search.articles.readings:LexicalReading"

    kind: Literal["lucene"] = "lucene"
    text: Literal["clean", "raw"] = "clean"
    analyser: AnalyserName = ENGLISH

    @property
    def encoded(self) -> None:
        """The stage itself if a model makes its vectors, and otherwise None."""


class EncoderStage(StageKind):
    """Vectors from a model. Every field but those in `after_encoding` is in the fingerprint.

    `encoder` names a user's own class. An index keeps the name and the `parameters` to know the
    vectors by, and it is imported only when the caller gives both too.
    """

    part_writer = "index.derive:faiss_part"
    encoder_class: ClassVar[str]
    # What stands in for it when the stage names a user's own encoder, if it may.
    own_encoder_class: ClassVar[str | None] = None
    after_encoding: ClassVar[frozenset[str]] = frozenset()

    model: str = Field(min_length=1)
    encoder: Code | None = None
    parameters: Parameters = Field(default={})
    revision: str | None = None

    @model_validator(mode="after")
    def _parameters_have_a_taker(self) -> Self:
        if self.parameters and not self.encoder:
            raise ValueError("parameters are for an encoder of your own, and none is named")
        return self

    @property
    def encoded(self) -> Self:
        return self


class TextStage(EncoderStage):
    """A sentence-transformers vector for each passage.

    With `chunk_words`, the article is encoded in chunks of that length instead, and each passage
    takes the vector of the chunk at its place. A chunk longer than the article is all of it.
    """

    unit = "passage"
    encoder_class = "models.encoders.text:TextEncoder"
    own_encoder_class = "models.encoders.own_encoders:own_text_encoder"
    reading_class = "search.articles.readings:DenseReading"

    kind: Literal["text"] = "text"
    query_prompt: str = ""
    passage_prompt: str = ""
    max_tokens: int | None = Field(default=None, ge=16)
    chunk_words: int = Field(default=0, ge=0)
    chunk_overlap: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _chunks_advance(self) -> Self:
        if self.chunk_overlap and self.chunk_overlap >= self.chunk_words:
            raise ValueError("chunk_overlap must be less than chunk_words")
        return self

    def is_finer_than(self, passage_words: int) -> bool:
        """Would there be more chunks than passages to hold their vectors?"""
        return 0 < self.chunk_words - self.chunk_overlap < passage_words


class AttentionStage(EncoderStage):
    """BM42: each word of a passage, weighted by the attention that the class token gives it."""

    unit = "passage"
    encoder_class = "models.encoders.attention:AttentionEncoder"
    part_writer = "index.derive:sparse_part"
    reading_class = "search.articles.readings:SparseReading"

    kind: Literal["attention"] = "attention"


class VisionStage(EncoderStage):
    """A vision transformer's vector for each photo, for finding a photo by a photo.

    The photo is squeezed to `size` pixels square. The vector joins the parts in `pooling`: the
    class token, the mean of all patches and the mean of the central quarter. The edit projection
    is fitted on at most `edited_copies` copies of the archive's photos; 0 turns it off.
    """

    unit = "photo"
    encoder_class = "models.encoders.vision:VisionEncoder"
    own_encoder_class = "models.encoders.own_encoders:OwnVisionEncoder"
    after_encoding = frozenset({"edited_copies"})

    kind: Literal["vision"] = "vision"
    size: int = Field(default=224, ge=28, le=1036)
    pooling: tuple[Literal["cls", "mean", "centre"], ...] = Field(
        default=("cls", "mean", "centre"), min_length=1
    )
    edited_copies: int = Field(default=3000, ge=0)


class ClipStage(EncoderStage):
    """An open_clip vector for each photo.

    `model` may also be `hf-hub:NAME`, `local-dir:PATH`, or `transformers:NAME` for CLIP and SigLIP
    models in that library's format. These bring their own weights.
    """

    unit = "photo"
    encoder_class = "models.encoders.clip:ClipEncoder"
    own_encoder_class = "models.encoders.own_encoders:OwnClipEncoder"
    after_encoding = frozenset({"query_prompt"})

    kind: Literal["clip"] = "clip"
    pretrained: str | None = None
    query_prompt: str = ""

    @field_validator("pretrained")
    @classmethod
    def _only_for_an_architecture(cls, tag: str | None, given: ValidationInfo) -> str | None:
        """TOML cannot unset an inherited tag, which would make two stages of one model."""
        return None if ":" in given.data.get("model", "") else tag


VectorStage = TextStage | AttentionStage | VisionStage | ClipStage
Stage = Annotated[LuceneStage | VectorStage, Field(discriminator="kind")]
