//! What an index holds and finds, in a form that two indexes can be compared by.

use serde_json::{Value, json};

use super::{Project, pluck};

const QUERIES: [&str; 3] = ["harbor kettle", "the zebra near a river", "part 2 quartz"];

impl Project {
    /// Three short documents on different subjects, in `docs/`.
    pub fn with_handbook(self) -> Self {
        self.write(
            "docs/backups.md",
            "# Backups\n\nEvery database is copied each night.\n\n## Retention\n\nBackups are kept for thirty days,\nand then destroyed.\n",
        );
        self.write(
            "docs/leave.txt",
            "Employees get twenty days of paid vacation a year. Unused vacation expires at the end of March.\n",
        );
        self.write(
            "docs/ops/tls.md",
            "# Certificates\n\nRenew an expired TLS certificate with certbot, and restart the proxy.\n",
        );
        self
    }

    /// The catalog's sources, sorted.
    pub fn sources(&self) -> Vec<String> {
        let mut sources = pluck(&self.json(&["catalog"])["documents"], "/source");
        sources.sort();
        sources
    }

    /// The sources of a search's hits, best first.
    pub fn found(&self, args: &[&str]) -> Vec<String> {
        pluck(&self.json(&[&["search"], args].concat())["hits"], "/metadata/source")
    }

    /// The catalog without its times, and the hits of some searches with their scores.
    pub fn index_state(&self, flags: &[&str]) -> Value {
        let searches = QUERIES.map(|query| json!({"op": "search", "query": query, "top_k": 100}));
        let input: String =
            [json!({"op": "catalog"})].iter().chain(&searches).map(|request| format!("{request}\n")).collect();
        let run = self.run_with_input(&[&["session"], flags].concat(), input);
        let replies: Vec<Value> = run.succeeds().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut documents = replies[0]["result"]["documents"].as_array().unwrap_or_else(|| panic!("{run:?}")).clone();
        documents.iter_mut().for_each(|document| document["last_ingest_at"] = Value::Null);
        json!({"documents": documents, "hits": replies[1..].iter().map(|reply| &reply["result"]["hits"]).collect::<Vec<_>>()})
    }

    /// The state of a new index of `docs/`.
    pub fn fresh_state(&self) -> Value {
        let _ = std::fs::remove_dir_all(self.path("fresh"));
        self.json(&["--index-path", "fresh", "ingest", "docs"]);
        self.index_state(&["--index-path", "fresh"])
    }
}
