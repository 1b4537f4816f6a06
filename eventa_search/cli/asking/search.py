"""`eventa-search search`."""

import textwrap
from pathlib import Path
from typing import Any

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import photo_line, print_json, say, warn
from eventa_search.hits import ArticleHit, Hits, PhotoHit

_INDENT = " " * 5


@click.command()
@options.index_argument
@click.argument("text")
@click.option("--articles", is_flag=True, help="List articles, not photos.")
@options.k_option
@click.option("--since", metavar="DATE", help="Only from this date on, such as 2020-03-01.")
@click.option("--until", metavar="DATE", help="Only up to and including this date.")
@click.option("--explain", is_flag=True, help="Show each hit's signals and matching passage.")
@options.json_option
@options.moved_photos_option
@options.searcher_options
def search(
    index: Path,
    text: str,
    articles: bool,
    k: int,
    since: str | None,
    until: str | None,
    explain: bool,
    as_json: bool,
    **searcher_options: Any,
) -> None:
    """Find the photos, or the articles, that TEXT describes."""
    with eventa_search.Searcher(index, **searcher_options) as searcher:
        find = searcher.search_articles if articles else searcher.search_images
        hits: Hits[Any] = find(text, k, since=since, until=until)
    warn(hits.warnings)
    if as_json:
        print_json(hits)
        return
    if not hits:
        click.echo(
            "No articles found." if articles else "No photos found. Try --articles.", err=True
        )
    for rank, hit in enumerate(hits, 1):
        _show(rank, hit)
        if explain:
            _explain(hit)


def _show(rank: int, hit: ArticleHit | PhotoHit) -> None:
    name = hit.image_id if isinstance(hit, PhotoHit) else hit.article_id
    say(f"{rank:>3}. {name}  {hit.score:.3f}  {hit.title}".rstrip())
    details, own = [(hit.date or "")[:10], hit.url], []
    if isinstance(hit, PhotoHit):
        details.insert(0, hit.article_id and f"article {hit.article_id}")
        own = [photo_line(hit), hit.path]
    for line in filter(None, ["  ".join(filter(None, details)), *own]):
        say(_INDENT + line)


def _explain(hit: ArticleHit | PhotoHit) -> None:
    say(f"{_INDENT}{'signal':<16}{'rank':>5}{'score':>10}{'adds':>9}")
    for name, signal in sorted(hit.signals.items(), key=lambda item: -abs(item[1].contribution)):
        adds = f"{signal.contribution:+.3f}" if signal.contribution else ""
        say(f"{_INDENT}{name:<16}{signal.rank:>5}{signal.score:>10.3f}{adds:>9}".rstrip())
    quoted = f"{_INDENT}> "
    say(textwrap.fill(hit.passage, 100, initial_indent=quoted, subsequent_indent=quoted) + "\n")
