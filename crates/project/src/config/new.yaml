# Docent's settings for this project. Every key is optional. Without them, Docent searches all that git does not ignore,
# and looks up the project's folders of skills and its remotes each time.
version: "1.1.0"

# To search less.
# search_paths: [.docent, docs, README.md]
# code_paths: [src]

# Files to leave out.
# exclude: ["docs/archive/**"]

# For documents that are not in English.
# model: multilingual

# Which skills are enabled, by id. `*` is one segment, `!` opts out, and the last match wins.
# skills: ["**", "!project/*"]
