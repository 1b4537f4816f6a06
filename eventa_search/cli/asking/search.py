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
_WORDS_NAMED = 12


@click.command()
@options.index_argument
@click.argument("text", required=False)
@click.option("--articles", is_flag=True, help="List articles, not photos.")
@options.k_option
@click.option("--since", metavar="DATE", help="Only from this date on, such as 2020-03-01.")
@click.option("--until", metavar="DATE", help="Only up to and including this date.")
@click.option(
    "--where", multiple=True, metavar="CONDITION", help="Such as 'width>=2000'. May be repeated."
)
@click.option("--must", multiple=True, metavar="WORDS", help="A word or phrase that a hit has.")
@click.option("--without", multiple=True, metavar="WORDS", help="One that it lacks.")
@click.option("--like", metavar="ID|PHOTO", help="List photos like this one, in place of TEXT.")
@click.option("--group", is_flag=True, help="Fold near-duplicates into one hit.")
@click.option("--facet", metavar="FIELD", help="Count this field's values, and list no hits.")
@click.option("--explain", is_flag=True, help="Show each hit's signals and matching passage.")
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a table of captions and credits.")
@options.moved_photos_option
@options.searcher_options
def search(
    index: Path,
    text: str | None,
    articles: bool,
    k: int,
    like: str | None,
    group: bool,
    facet: str | None,
    explain: bool,
    as_json: bool,
    as_csv: bool,
    **chosen: Any,
) -> None:
    """Find the photos, or the articles, that TEXT describes. With no TEXT, list the newest."""
    _refuse_both("--like", like, {"TEXT": text, "--articles": articles, "--facet": facet})
    _refuse_both("--group", group, {"--articles": articles, "--facet": facet})
    _refuse_both("--csv", as_csv, {"--json": as_json, "--facet": facet})
    filters = {name: chosen.pop(name) for name in ("since", "until", "where", "must", "without")}
    hits: Hits[Any]
    with eventa_search.Searcher(index, **chosen) as searcher:
        if facet:
            counts = searcher.facets(facet, text, articles=articles, **filters)
            (print_json if as_json else _show_counts)(counts)
            return
        if articles:
            hits = searcher.search_articles(text, k, **filters)
        elif like is not None:
            hits = searcher.similar(like, k, group=group, **filters)
        else:
            hits = searcher.search_images(text, k, group=group, **filters)
    warn([*hits.warnings, *_about_absent_words(hits)])
    if as_json:
        print_json(hits)
    elif as_csv:
        _print_table(hits, articles)
    else:
        _list(hits, articles, explain)


def _refuse_both(option: str, given: object, others: dict[str, object]) -> None:
    if given and (other := next((name for name, value in others.items() if value), None)):
        raise click.UsageError(f"{option} cannot be used with {other}.")


def _about_absent_words(hits: Hits[Any]) -> list[str]:
    named, others = ", ".join(hits.absent[:_WORDS_NAMED]), len(hits.absent[_WORDS_NAMED:])
    lacking = f"Nothing in the archive mentions: {named}" + f" and {others} more" * bool(others)
    return [lacking + "."] * bool(named) + [f"Did you mean: {hits.suggestion}"] * bool(
        hits.suggestion
    )


def _print_table(hits: Hits[Any], articles: bool) -> None:
    from eventa_search.search.desk.table import article_table, photo_table

    table = article_table(hits) if articles else photo_table(hits)
    say(table.replace("\r\n", "\n").removesuffix("\n"))


def _show_counts(counts: dict[str, int]) -> None:
    for value, count in counts.items():
        say(f"{count:>9,}  {' '.join(value.split())}")


def _list(hits: Hits[Any], articles: bool, explain: bool) -> None:
    if not hits:
        click.echo(
            "No articles found." if articles else "No photos found. Try --articles.", err=True
        )
    for rank, hit in enumerate(hits, 1):
        _show(rank, hit)
        if explain or hits.absent:
            say(
                _INDENT
                + textwrap.shorten(f"Has: {', '.join(hit.words) or 'none of the words'}", 200)
            )
        if explain:
            _explain(hit)


def _show(rank: int, hit: ArticleHit | PhotoHit) -> None:
    name = hit.image_id if isinstance(hit, PhotoHit) else hit.article_id
    say(f"{rank:>3}. {name}  {hit.score:.3f}  {hit.title}".rstrip())
    details, own = [(hit.date or "")[:10], hit.url], []
    if isinstance(hit, PhotoHit):
        details.insert(0, hit.article_id and f"article {hit.article_id}")
        own = [photo_line(hit), hit.path, *(f"Restriction: {text}" for text in hit.restrictions)]
        others = [use.article_id for use in hit.uses if use.article_id != hit.article_id]
        for label, ids in (("Also ran in", others), ("Near-duplicates", hit.duplicates)):
            own += [f"{label}: {', '.join(ids)}"] if ids else []
    for line in filter(None, ["  ".join(filter(None, details)), *own]):
        say(_INDENT + line)


def _explain(hit: ArticleHit | PhotoHit) -> None:
    say(f"{_INDENT}{'signal':<16}{'rank':>5}{'score':>10}{'adds':>9}")
    for name, signal in sorted(hit.signals.items(), key=lambda item: -abs(item[1].contribution)):
        adds = f"{signal.contribution:+.3f}" if signal.contribution else ""
        say(f"{_INDENT}{name:<16}{signal.rank:>5}{signal.score:>10.3f}{adds:>9}".rstrip())
    quoted = f"{_INDENT}> "
    say(textwrap.fill(hit.passage, 100, initial_indent=quoted, subsequent_indent=quoted) + "\n")
