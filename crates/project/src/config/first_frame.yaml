# Docent's settings for this project. Every key is optional.
version: "1.0.0"

# Which skills are enabled, by id. `*` is one segment, `!` opts out, and the last match wins.
skills:
  - "**"  # the bundled groups (docent, project, git, github) and your own, such as custom/*

# The files and folders that `docent ask` keeps indexed.

# Documents to leave out.
# exclude: ["docs/archive/**"]

# For documents that are not in English.
# model: multilingual

skill-retrieval:
  # Folders of skills besides .docent/skills.
  # The most skills to offer for one prompt.
  # top_k: 6
