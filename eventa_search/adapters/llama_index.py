"""A LlamaIndex retriever."""

import asyncio
from collections.abc import Mapping
from typing import Any

from eventa_search.adapters import needing
from eventa_search.adapters.passages import found_passages
from eventa_search.search.searcher import Searcher

with needing("llama-index"):
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, TextNode

# The rest may be long, or private, as a file's path is.
_SHOWN_TO_A_MODEL = {"date", "url", "credit", "restrictions"}


class Retriever(BaseRetriever):
    """`filters` are a search's keyword arguments, such as `where`."""

    def __init__(
        self,
        searcher: Searcher,
        *,
        k: int = 10,
        photos: bool = False,
        filters: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._searcher, self._k, self._photos, self._filters = searcher, k, photos, filters or {}

    def _retrieve(self, query_bundle: Any) -> list[Any]:
        passages = found_passages(
            self._searcher, query_bundle.query_str, self._k, self._filters, photos=self._photos
        )
        return [
            NodeWithScore(node=_node(id, text, metadata), score=score)
            for id, text, metadata, score in passages
        ]

    async def _aretrieve(self, query_bundle: Any) -> list[Any]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(id: str, text: str, metadata: dict[str, Any]) -> Any:
    hidden = [name for name in metadata if name not in _SHOWN_TO_A_MODEL]
    return TextNode(
        id_=id,
        text=text,
        metadata=metadata,
        excluded_llm_metadata_keys=hidden,
        excluded_embed_metadata_keys=hidden,
    )
