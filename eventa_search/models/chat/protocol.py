"""What any chat model is asked, and what it answers, wherever it runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_PHOTO_SIDE = 1024


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    photo: "Image | None"
    max_new_tokens: int


@dataclass(frozen=True)
class Reply:
    """`is_cut` is set if the model was stopped by the limit on tokens.

    With `may_be_reasoning`, the text could be thoughts whose opening tag was in the prompt.
    """

    text: str
    is_cut: bool = False
    may_be_reasoning: bool = False


class ChatModel(Protocol):
    @property
    def sees(self) -> bool:
        """Whether it takes a photo."""

    def answer(self, question: Question) -> Reply:
        """The greedy answer, where the model allows that. Threads may call this at once."""
