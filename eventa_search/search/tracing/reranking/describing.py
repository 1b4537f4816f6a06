"""The reranker that has a model describe both photos, and compares the descriptions."""

from PIL import Image

from eventa_search.arrays import Floats, unit_length
from eventa_search.errors import RecipeError
from eventa_search.imaging.views import View
from eventa_search.index.catalogue.records import digest
from eventa_search.models.chat.pooled import local_chat_model
from eventa_search.models.chat.protocol import Question
from eventa_search.models.pool import ModelPool
from eventa_search.models.recent import RecentVectors
from eventa_search.recipes.source import DescriptionSettings
from eventa_search.recipes.stages import TextStage
from eventa_search.search.tracing.query import Pose
from eventa_search.search.tracing.reranking.protocol import Finding

_SYSTEM = "You write for a newspaper's picture desk."
_PROMPT = "Describe the people, objects and setting in this photo."
_BYTES_REMEMBERED = 16 * 2**20


class DescriptionReranker:
    """One serves all of a searcher's queries, so a photo is described once, not once a query."""

    def __init__(self, settings: DescriptionSettings, models: ModelPool) -> None:
        self._model = local_chat_model(models, settings.model, settings.revision)
        if not self._model.sees:
            raise RecipeError(
                f"source.descriptions.model is {settings.model}, which reads only text. Name a "
                "vision-language model."
            )
        stage = TextStage(model=settings.encoder, revision=settings.encoder_revision)
        self._encoder = models.encoder(stage)
        self._tokens = settings.max_new_tokens
        self._known = RecentVectors[bytes](_BYTES_REMEMBERED)

    def compare(self, pose: Pose, original: View) -> Finding:
        cosine = float(self._vector(pose.shown) @ self._vector(original))
        return Finding(min(max(cosine, 0.0), 1.0))

    def _vector(self, view: View) -> Floats:
        key = digest(view.pixels.tobytes())
        return self._known.get([key], lambda _: [self._described(view.image())])[0]

    def _described(self, photo: Image.Image) -> Floats:
        text = self._model.answer(Question(_SYSTEM, _PROMPT, photo, self._tokens)).text
        return unit_length(self._encoder.encode_passages([text])[0])
