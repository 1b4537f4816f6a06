"""A transformers model that labels a pair of texts, on torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from eventa_search.arrays import Floats
from eventa_search.models.encoders.torch_modules import Calling
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.session import Input
from eventa_search.models.runtime.torch_network import TorchNetwork
from eventa_search.recipes.check import EntailmentSettings

_MOST_TOKENS = 384


class PairClassifier:
    """`module` gives the logits in the order of `labels`, whatever the model's own order is."""

    def __init__(
        self, settings: EntailmentSettings, runtime: Runtime, labels: Sequence[str]
    ) -> None:
        with loading(settings.model, settings.revision) as source:
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                source.path, dtype=torch.float32, **source.options
            )
            columns = {name.lower(): int(n) for n, name in model.config.id2label.items()}
            if columns.keys() != set(labels):
                raise ValueError(f"its labels are not {', '.join(labels)}")
            own = transformers.AutoTokenizer.from_pretrained(source.path, **source.options)
            self.tokenizer = Tokenizer.from_str(own.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(own.model_max_length, _MOST_TOKENS))
        order = [columns[label] for label in labels]
        has_types = getattr(model.config, "type_vocab_size", 0) > 1

        def logits(network: Any, tokens: torch.Tensor) -> torch.Tensor:
            types = {"token_type_ids": tokens[:, 1]} if has_types else {}
            return network(input_ids=tokens[:, 0], **types).logits[:, order]

        self.module = Calling(model, logits)
        self._network = TorchNetwork(settings.model, self.module, runtime)

    def run(self, inputs: Sequence[Input]) -> Floats:
        """One pair at a time, since the module takes no padding."""
        outputs = [self._network.run([tokens]) for tokens in inputs]
        return np.concatenate(outputs) if outputs else np.empty((0, 0), np.float32)
