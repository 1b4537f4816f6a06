"""Prompts, from template files. Whatever a template prints from the source stays data."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    FileSystemLoader,
    PackageLoader,
    StrictUndefined,
)
from jinja2.sandbox import SandboxedEnvironment

from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.dating import spoken_date
from eventa_search.captioning.frames import is_file_photo
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.errors import RecipeError
from eventa_search.models.chat.protocol import Question
from eventa_search.recipes.caption import CaptionSettings, Source
from eventa_search.text.cleaning import one_line
from eventa_search.text.ngrams import count_words
from eventa_search.text.sentences import split_sentences

_TOKENS_A_WORD = 2
# However few words are asked for, one sentence must be able to end.
_FEWEST_TOKENS = 100
# The parts of the evidence are written from all that there is, whatever the caption may quote.
_OF_THE_CAPTION = ("reasoning", "caption")
# Without angle brackets, text can neither close the template's tags nor spell a control token.
_NO_MARKUP = str.maketrans("<>", "‹›")


class Prompts:
    """A file in the folder `caption.prompts` replaces the built-in template of the same name."""

    def __init__(self, settings: CaptionSettings) -> None:
        self._settings, folder = settings, settings.prompts
        loaders: list[BaseLoader] = [PackageLoader(__package__ or "", "prompts")]
        if folder is not None:
            _check_folder(Path(folder), loaders[0].list_templates())
            loaders.insert(0, FileSystemLoader(folder, encoding="utf-8-sig"))
        self._environment = SandboxedEnvironment(
            loader=ChoiceLoader(loaders),
            undefined=StrictUndefined,
            finalize=lambda value: one_line(str(value)).translate(_NO_MARKUP),
            trim_blocks=True,
        )
        self._environment.filters |= {"first_words": _first_words, "spoken_date": spoken_date}

    def question(self, template: str, request: CaptionRequest, **extra: str) -> Question:
        """`request.photo` goes with the prompt, so leave it out for a model that cannot see."""
        settings, evidence = self._settings, request.evidence
        if evidence.item is not None:
            title = "" if evidence.is_round_up else evidence.title
            evidence = replace(evidence, text=evidence.item, title=title, item=None)
        values = {
            "evidence": _only(settings.sources, evidence)
            if template in _OF_THE_CAPTION
            else evidence,
            "style": request.style,
            "words": request.words,
            "article_words": settings.article_words,
            "sees_photo": request.photo is not None,
            "instruction": settings.instruction,
            "is_file_photo": is_file_photo(evidence),
            "notes": "",
            **extra,
        }
        system, prompt = (self._render(name, **values) for name in ("system", template))
        if not prompt:
            raise RecipeError(f"prompt {template}.txt in {settings.prompts} is empty.")
        tokens = settings.max_new_tokens or max(_TOKENS_A_WORD * request.words, _FEWEST_TOKENS)
        return Question(system, prompt, request.photo, tokens)

    def _render(self, name: str, **values: Any) -> str:
        try:
            return self._environment.get_template(f"{name}.txt").render(values).strip()
        except UnicodeError as error:
            raise RecipeError(f"prompt {name}.txt cannot be used: save it as UTF-8.") from error
        # A template is a user's code, and can fail in any way.
        except Exception as error:
            raise RecipeError(f"prompt {name}.txt cannot be used: {error}") from error


def _only(sources: tuple[Source, ...], evidence: Evidence) -> Evidence:
    empty = Evidence()
    return replace(evidence, **{n: getattr(empty, n) for n in get_args(Source) if n not in sources})


def _check_folder(folder: Path, names: list[str]) -> None:
    if not any((folder / name).is_file() for name in names):
        raise RecipeError(
            f"caption.prompts: {folder} is not a folder with any of {', '.join(names)}."
        )


def _first_words(text: str, words: int) -> str:
    """As many whole sentences as fit, or the start of the first."""
    kept: list[str] = []
    for sentence in split_sentences(text):
        if (length := count_words(sentence)) > words:
            return " ".join(kept) or sentence[: len(sentence) * words // length]
        words -= length
        kept.append(sentence)
    return " ".join(kept)
