import json

from eventa_search import Article, IndexWriter


def test_json_holds_every_field_of_a_hit(cli, news_index):
    [hit] = json.loads(cli("search", news_index, "flooded valley", "-k", 1, "--json").stdout)
    assert hit.keys() == {
        *("image_id", "path", "article_id", "score", "title", "date", "url", "passage", "signals"),
        *("metadata", "caption", "keywords", "credit", "photo_date", "photo_metadata"),
        *("width", "height", "uses", "restrictions", "words", "duplicates"),
    }
    assert (hit["image_id"], hit["date"]) == ("flood-1", "2020-02-16T08:30:00Z")
    assert hit["signals"]["bm25"]["rank"] == 1


def test_explain_shows_the_signals_and_the_passage(cli, news_index):
    lines = cli("search", news_index, "cup final", "--articles", "-k", 1, "--explain").stdout
    assert lines.startswith("  1. final ")
    assert {"bm25", "passages", "fusion"} <= {
        line.split()[0] for line in lines.splitlines() if line
    }
    assert "> A header in the last minute" in lines


def test_a_mistake_is_one_message(cli, news_index):
    result = cli("search", news_index, "flood", "--set", "bm25.k1=high")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: settings: bm25.k1: Input should be a valid number")
    assert result.stderr.count("\n") == 1


def test_an_articles_text_cannot_command_the_terminal(cli, tmp_path):
    with IndexWriter(tmp_path, stages=["bm25"]) as writer:
        writer.add([Article("a\x9b2J", "Flood \x1b]0;owned\x07\u202e")])
    printed = cli("search", tmp_path, "flood", "--articles").stdout
    assert "Flood" in printed
    assert not set(printed) & set("\x1b\x9b\x07\u202e")
