//! Asks a cluster about words. Its dictionary is the field `words`, which holds each chunk's entries.

use docent_rank::{MAX_ENTRIES, QueryWord, WordLookup};
use serde_json::{Value, json};

use super::search::{any_of, count, list, term};

/// Counts the chunks that hold `word`.
pub(super) fn count_of(word: &QueryWord) -> Value {
    count(any_of(word.counted_terms().map(|one| term("terms", &one.to_string()))))
}

pub(super) fn search_for(lookup: &WordLookup) -> Value {
    match lookup {
        WordLookup::Beginning(letters) => {
            // In Lucene's regular expressions, all that stands between quotes is text.
            let include = format!("\"{}\".*", letters.replace('"', ""));
            let terms = json!({
                "field": "words", "include": include, "size": MAX_ENTRIES, "order": {"_key": "asc"}, "execution_hint": "map",
            });
            json!({"size": 0, "query": {"prefix": {"words": letters}}, "aggs": {"entries": {"terms": terms}}})
        }
        WordLookup::Near { word, edits } => {
            let near = json!({
                "field": "words", "max_edits": edits, "prefix_length": 1, "size": MAX_ENTRIES, "suggest_mode": "always",
            });
            json!({"size": 0, "suggest": {"entries": {"text": word, "term": near}}})
        }
    }
}

pub(super) fn entries_in(reply: &Value) -> Vec<String> {
    let beginning = list(&reply["aggregations"]["entries"]["buckets"]).iter().map(|bucket| &bucket["key"]);
    let near = list(&reply["suggest"]["entries"][0]["options"]).iter().map(|option| &option["text"]);
    beginning.chain(near).filter_map(Value::as_str).map(str::to_owned).collect()
}
