"""`eventa-search caption`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import print_json, say, warn

if TYPE_CHECKING:
    from eventa_search.captioning.caption import Caption


@click.command()
@options.index_argument
@click.argument("photo", type=options.PATH, required=False)
@click.option("--article", metavar="ID", help="The photo's article, if it is known.")
@click.option("--trust", is_flag=True, help="With --article: take PHOTO for its own, unproved.")
@click.option(
    "--captioner", metavar="NAME", help="extractive, local, server, a plugin, or module:Class."
)
@click.option("--style", type=click.Choice(["story", "cutline", "alt"]), help="The caption's form.")
@click.option("--words", type=click.IntRange(min=1), help="The caption's target length.")
@click.option("--explain", is_flag=True, help="Show the source's words for each sentence.")
@options.json_option
@options.moved_photos_option
@options.searcher_options
def caption(
    index: Path,
    photo: Path | None,
    article: str | None,
    trust: bool,
    captioner: str | None,
    style: str | None,
    words: int | None,
    explain: bool,
    as_json: bool,
    **searcher_options: Any,
) -> None:
    """Trace PHOTO to its article, and write a caption from that article.

    With --article, PHOTO is checked against that article's photos only, and may be left out.
    """
    writing: dict[str, Any] = {"captioner": captioner, "style": style, "words": words}
    if photo is None and article is None:
        raise click.UsageError("Give a PHOTO, or an article's id with --article.")
    with eventa_search.Searcher(index, **searcher_options) as searcher:
        if article is not None:
            result = searcher.caption_article(article, photo, trust=trust, **writing)
        elif photo is not None:
            result = searcher.caption(photo, **writing)
    warn(result.warnings)
    if as_json:
        print_json(result)
        return
    say(result.text)
    if explain:
        _explain(result)


def _explain(result: "Caption") -> None:
    evidence = result.evidence
    if evidence.article_id is not None:
        doubtful = "Named article" if evidence.named else "Closest match"
        label = "Source" if evidence.verified else doubtful
        details = filter(None, [evidence.article_id, evidence.date, evidence.title])
        say(f"\n{label}: {'  '.join(details)}")
    elif result.source and not evidence.verified:
        say(f"\nClosest match, not used: {result.source.article_id or result.source.image_id}")
    for number, sentence in enumerate(result.sentences, 1):
        say(f"\n{number}. {sentence.text}")
        for span in sentence.spans:
            say(f"   {span.field} {span.start}-{span.end}: {' '.join(span.text.split())}")
        if evidence.description and sentence.text[1:-1] in evidence.description:
            say("   seen in the photo by a model")
        if sentence.unsupported:
            fault = "not said in the source of" if sentence.distorted else "not in the source"
            say(f"   {fault}: {', '.join(sentence.unsupported)}")
