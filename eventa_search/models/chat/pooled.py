"""The pool's one copy of each chat model, whichever steps use it."""

from eventa_search.models.chat.protocol import ChatModel
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.caption import CaptionSettings


def local_chat_model(models: ModelPool, name: str, revision: str | None = None) -> ChatModel:
    from eventa_search.models.chat.local import LocalChatModel

    key = ("chat", name, revision)
    return models.get(key, lambda: LocalChatModel(name, revision, models.runtime))


def server_chat_model(models: ModelPool, name: str | None, settings: CaptionSettings) -> ChatModel:
    from eventa_search.models.chat.server import ServerChatModel

    key = ("server", name, settings.model_dump_json())
    return models.get(key, lambda: ServerChatModel(settings, name))
