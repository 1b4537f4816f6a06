"""Cross-encoders: a query and a passage read together, for one relevance score."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import sentence_transformers
import torch

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.device import Runtime


class CrossEncoder:
    gives_logits = True

    def __init__(self, name: str, runtime: Runtime, revision: str | None = None) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        with loading(name, revision) as source:
            self._model = sentence_transformers.CrossEncoder(
                source.path,
                device=str(runtime.device),
                activation_fn=torch.nn.Identity(),
                model_kwargs={"dtype": torch.float32},
                **source.sentence_options,
            )
            _check_head(self._model)

    def score(self, query: str, passages: Sequence[str]) -> Floats:
        """One logit a passage."""
        with self._lock, self._runtime.inference():
            logits = self._model.predict(
                [(query, passage) for passage in passages],
                batch_size=self._runtime.batch_size,
                show_progress_bar=False,
                convert_to_tensor=True,
            )
        return np.asarray(logits.float().cpu())


def _check_head(model: Any) -> None:
    """transformers gives a model with no classifier a random one, and only logs that."""
    network = model.transformers_model
    saved = network.config.architectures or ["Classification"]
    if "Classification" in type(network).__name__ and "Classification" not in " ".join(saved):
        raise ValueError("it is no cross-encoder, and its scores would be random")
