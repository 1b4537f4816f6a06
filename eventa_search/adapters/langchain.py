"""A LangChain retriever."""

import asyncio
from typing import Any

from pydantic import Field

from eventa_search.adapters import needing
from eventa_search.adapters.passages import found_passages
from eventa_search.search.searcher import Searcher

with needing("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever


class Retriever(BaseRetriever):
    """`filters` are a search's keyword arguments, such as `where`. `invoke` may add to them."""

    searcher: Searcher
    k: int = 10
    photos: bool = False
    filters: dict[str, Any] = Field(default_factory=dict)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **more: Any) -> list[Any]:
        k, filters = more.pop("k", self.k), self.filters | more
        return [
            Document(text, id=id, metadata=metadata | {"score": score})
            for id, text, metadata, score in found_passages(
                self.searcher, query, k, filters, photos=self.photos
            )
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **more: Any
    ) -> list[Any]:
        """LangChain's own would not pass `more` on."""
        search = self._get_relevant_documents
        return await asyncio.to_thread(search, query, run_manager=run_manager, **more)
