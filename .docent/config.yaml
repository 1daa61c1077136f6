version: "1.0.0"
# Not the README: it quotes a question and its answer, and would be cited for it.
search_paths: [.docent, docs, ARCHITECTURE.md]
