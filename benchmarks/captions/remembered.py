"""Local models' answers, kept on disk, so that recipes with a step in common generate it once."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest.mock import patch

from eventa_search.models.chat.pooled import local_chat_model
from eventa_search.models.chat.protocol import ChatModel, Question, Reply
from eventa_search.models.pool import ModelPool


@dataclass
class Bill:
    """The processor's seconds that answers from the disk took when they were generated."""

    seconds: float = 0.0


@dataclass(frozen=True)
class _Remembered:
    model: ChatModel
    name: str
    folder: Path
    bill: Bill

    @property
    def sees(self) -> bool:
        return self.model.sees

    def answer(self, question: Question) -> Reply:
        asked = [self.name, question.system, question.prompt, question.max_new_tokens]
        pixels = question.photo.tobytes() if question.photo else b""
        file = self.folder / hashlib.sha256(json.dumps(asked).encode() + pixels).hexdigest()
        if file.exists():
            fields, seconds = json.loads(file.read_bytes())
            self.bill.seconds += seconds
            return Reply(**fields)
        start = time.process_time()
        reply = self.model.answer(question)
        file.write_text(json.dumps([asdict(reply), time.process_time() - start]), encoding="ascii")
        return reply


@contextmanager
def remembered_answers(folder: Path) -> Iterator[Bill]:
    """Decoding is greedy, so a kept answer is the one that the model would give again."""
    folder.mkdir(parents=True, exist_ok=True)
    bill = Bill()

    def model(models: ModelPool, name: str, revision: str | None = None) -> ChatModel:
        return _Remembered(local_chat_model(models, name, revision), name, folder, bill)

    with patch("eventa_search.captioning.captioners.local_chat_model", model):
        yield bill
