#!/bin/sh
# Writes FOLDER/index and FOLDER/snapshot.zip from FOLDER/docs and FOLDER/config.yaml. Needs the default model.
# Run it once for each new format version. The fixture of a released version is never made again.
#
# Usage: make_format_fixture.sh PATH_TO_DOCENT tests/fixtures/v1
set -eu

usage="usage: make_format_fixture.sh PATH_TO_DOCENT FOLDER"
docent=$(realpath "${1:?$usage}")
fixture=$(realpath "${2:?$usage}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$work"
mkdir .docent
cp "$fixture/config.yaml" .docent/
cp -R "$fixture/docs" .
export XDG_CONFIG_HOME="$work/no-user-config"
unset DOCENT_SERVER DOCENT_EMBEDDINGS_URL

# A removed document and a collection without vectors leave their own kinds of rows.
echo "A draft about the zeppelin." >docs/draft.md
"$docent" ingest docs --mode hybrid
"$docent" remove docs/draft.md
echo "The piano is tuned twice a year." >piano.txt
"$docent" ingest piano.txt --collection notes --mode keyword
"$docent" export "$fixture/snapshot.zip"

rm -rf "$fixture/index"
mkdir "$fixture/index"
test ! -s .docctl/docent.sqlite3-wal
cp -R .docctl/docent.sqlite3 .docctl/derived "$fixture/index/"
if grep -rlF -e "$work" -e "$HOME" "$fixture/index"; then
    echo "error: these files hold a path of this machine" >&2
    exit 1
fi
