"""The sections of the benchmark, in the order in which they run and are shown."""

from collections.abc import Callable

from ..bench import Bench
from ..results import Result
from . import agents, encoder, growth, ingest, large, projects, search

SECTIONS: dict[str, Callable[[Bench], Result]] = {
    "tokio": projects.tokio,
    "kernel": projects.kernel,
    "embed": encoder.embed,
    "rerank": encoder.rerank,
    "ingest": ingest.with_vectors,
    "keyword": ingest.keywords_only,
    "unchanged": ingest.unchanged,
    "memory": ingest.memory,
    "search": search.new_process,
    "session": search.session,
    "multilingual": search.multilingual,
    "ask": agents.ask,
    "hook": agents.hook,
    "vectors": large.vector_stage,
    "million": large.whole_search,
    "growth": growth.growth,
}
