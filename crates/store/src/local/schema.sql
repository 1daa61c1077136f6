CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;

-- One row for each part of a collection. Its chunks have the keys from id << 40 upwards. A key is never used twice.
CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    is_code INTEGER NOT NULL DEFAULT 0,
    model TEXT NOT NULL,
    dimensions INTEGER,
    last_ingest_at TEXT,
    document_count INTEGER NOT NULL DEFAULT 0,
    chunk_count INTEGER NOT NULL DEFAULT 0,
    -- JSON: chunks by language code.
    languages TEXT NOT NULL DEFAULT '{}',
    next_key INTEGER NOT NULL DEFAULT 0,
    -- Every chunk below this key has a vector.
    embedded_until INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, is_code)
) STRICT;

-- JSON. It can be large, so it stays out of the row above, which every write changes.
CREATE TABLE ledgers (
    name TEXT PRIMARY KEY,
    ledger TEXT NOT NULL
) STRICT;

-- A document's chunks have consecutive keys, from first_key.
CREATE TABLE documents (
    first_key INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    source TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    title TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    language TEXT,
    units INTEGER NOT NULL,
    chunks INTEGER NOT NULL,
    last_ingest_at TEXT NOT NULL,
    pipeline INTEGER NOT NULL,
    seen_version INTEGER,
    seen_device INTEGER,
    -- The mark of the copy of the store that made its chunks from the file.
    mark INTEGER,
    is_record INTEGER NOT NULL,
    -- JSON, or null where there are none.
    facts TEXT,
    spans TEXT,
    warnings TEXT,
    UNIQUE (collection, source)
) STRICT;
CREATE INDEX documents_by_id ON documents (collection, doc_id);
CREATE INDEX documents_by_title ON documents (collection, title);
CREATE INDEX records ON documents (collection, is_record) WHERE is_record = 1;
CREATE INDEX documents_with_warnings ON documents (collection) WHERE warnings IS NOT NULL;

CREATE TABLE chunks (
    key INTEGER PRIMARY KEY,
    text_hash INTEGER NOT NULL,
    first_line INTEGER,
    last_line INTEGER,
    first_page INTEGER,
    last_page INTEGER,
    place TEXT,
    section TEXT,
    gap TEXT,
    -- JSON: the chunk's other fields, if any is set.
    extras TEXT,
    text TEXT NOT NULL
) STRICT;

-- One signed byte a dimension. `model` is the XXH3 hash of the model's name.
CREATE TABLE vectors (
    model INTEGER NOT NULL,
    text_hash INTEGER NOT NULL,
    components BLOB NOT NULL,
    UNIQUE (model, text_hash)
) STRICT;

-- The keys of deleted chunks, which segments may still hold. Neighbouring ranges are joined.
CREATE TABLE gaps (
    start INTEGER PRIMARY KEY,
    end INTEGER NOT NULL UNIQUE
) STRICT;

-- The derived files. Those of one collection and kind cover its keys from the first on, without a break.
CREATE TABLE segments (
    collection INTEGER NOT NULL,
    kind TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    file TEXT NOT NULL,
    PRIMARY KEY (collection, kind, start)
) STRICT, WITHOUT ROWID;
