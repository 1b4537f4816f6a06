-- Rows never change. One belongs to generation g if added <= g and not removed <= g.
-- Row numbers count from 0 with no gaps, and are the positions in Lucene and FAISS.
-- The migration runs this file too, which gives an older catalogue the tables that it lacks.

CREATE TABLE IF NOT EXISTS generations (
    number INTEGER PRIMARY KEY,
    manifest TEXT NOT NULL
);

-- Kept narrow, since a reader loads all of it. A row whose id begins with U+001F, as no article's
-- can, is a card: a photo's own words, which rankers search and no caller sees as an article.
CREATE TABLE IF NOT EXISTS articles (
    row INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    digest BLOB NOT NULL,
    earliest REAL,
    latest REAL,
    passage_count INTEGER NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);
CREATE INDEX IF NOT EXISTS articles_by_id ON articles (id);
CREATE INDEX IF NOT EXISTS articles_in_any_case ON articles (id COLLATE NOCASE);
-- With this and `photos_removed`, a reader finds what a generation removed without a scan.
CREATE INDEX IF NOT EXISTS articles_removed ON articles (removed) WHERE removed IS NOT NULL;

-- `passages` is a JSON list of [start, end] in `text`; `given` is the article as it was given.
-- packing.py says how those two are compressed.
CREATE TABLE IF NOT EXISTS texts (
    article INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    title TEXT NOT NULL,
    date TEXT,
    url TEXT,
    body_length INTEGER NOT NULL,
    passages TEXT NOT NULL,
    text BLOB NOT NULL,
    given BLOB NOT NULL,
    checksum INTEGER NOT NULL
);

-- A link names its photo by id, so a corrected photo file leaves its articles as they are.
-- The times are those of the date that the archive gave the photo itself.
CREATE TABLE IF NOT EXISTS links (
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    photo_id TEXT NOT NULL,
    position REAL,
    earliest REAL,
    latest REAL,
    PRIMARY KEY (article, ordinal)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_photo ON links (photo_id);

-- `reference` is the path that the archive gave. `root` and `path` are where the file was found,
-- as the file system's bytes, and `problem` says why the photo is skipped. `embedded` is the
-- file's own description in JSON, and the times are its date's. A `loose` photo is in no article.
CREATE TABLE IF NOT EXISTS photos (
    row INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    reference BLOB,
    root BLOB,
    path BLOB,
    digest BLOB,
    stamp TEXT,
    problem TEXT,
    embedded TEXT,
    loose INTEGER NOT NULL,
    earliest REAL,
    latest REAL,
    added INTEGER NOT NULL,
    removed INTEGER
);
CREATE INDEX IF NOT EXISTS photos_by_id ON photos (id);
CREATE INDEX IF NOT EXISTS photos_by_file_name ON photos (
    substr(path || '', length(rtrim(path, replace(path, '/', ''))) + 1) COLLATE NOCASE
);
CREATE INDEX IF NOT EXISTS photos_removed ON photos (removed) WHERE removed IS NOT NULL;

-- A file's size in pixels, as a viewer shows it.
CREATE TABLE IF NOT EXISTS photo_sizes (
    digest BLOB PRIMARY KEY,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL
) WITHOUT ROWID;

-- Deleted photos, which no scan or article may bring back. Only hashes are kept: `digest` is of the
-- file's content, and each `sighting` is of its place, its pixels or its id.
CREATE TABLE IF NOT EXISTS withdrawn (
    sighting BLOB NOT NULL,
    digest BLOB NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);

-- Deleted articles, by the hash of their id, which a later export must not bring back.
CREATE TABLE IF NOT EXISTS withdrawn_articles (
    mark BLOB NOT NULL,
    value BLOB NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);

-- The credit and terms that a photo had in articles that it has left, as a description in JSON.
-- Each is kept under the hash of the file's content, and under that of its place.
CREATE TABLE IF NOT EXISTS photo_rights (
    mark BLOB NOT NULL,
    description TEXT NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);
CREATE INDEX IF NOT EXISTS photo_rights_by_mark ON photo_rights (mark);
