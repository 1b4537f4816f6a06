"""Every -small recipe beside `default`, on the same queries, with quality and time.

DATA holds textbook/ (Track 2) and newsphotos/ (Track 1). Indexes are built in WORK, and kept for
the next run. The tables are Markdown.
"""

from pathlib import Path

import click

from benchmarks.support.systems_track1 import track1_table
from benchmarks.support.systems_track2 import track2_table
from eventa_search.cli import options
from eventa_search.errors import EventaError

_COUNT = click.IntRange(min=2)


@click.command(help=__doc__)
@click.argument("data", type=options.PATH)
@click.argument("work", type=options.PATH)
@click.option("--track", type=click.Choice(["1", "2"]), help="Only this track.")
@click.option("--articles", type=_COUNT, default=40, show_default=True, help="For Track 2.")
@click.option("--queries", type=_COUNT, default=50, show_default=True, help="For Track 2.")
@click.option("--photos", type=_COUNT, default=20, show_default=True, help="Track 1's queries.")
def main(
    data: Path, work: Path, track: str | None, articles: int, queries: int, photos: int
) -> None:
    tables = {
        "2": lambda: track2_table(data / "textbook", work / "track2", articles, queries),
        "1": lambda: track1_table(data, work / "track1", queries=photos),
    }
    try:
        for number in [track] if track else tables:
            click.echo(f"## Track {number}\n")
            for line in tables[number]():
                click.echo(line)
            click.echo()
    except EventaError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
