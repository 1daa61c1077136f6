//! Times the vector stage alone, one query at a time, on an index's own files, and prints one line of JSON.
//!
//! `nearest QUERIES.json LIMIT SEGMENT.vectors...`
//!
//! `QUERIES.json` is an array of vectors. For each, `seconds` has its time and `rows` its `LIMIT` nearest rows, best
//! first, counted from the index's first key.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use docent_rank::{Blob, KeySet, VectorQuery, VectorSegment};

const USAGE: &str = "usage: nearest QUERIES.json LIMIT SEGMENT.vectors...";

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let queries: Vec<Vec<f32>> = serde_json::from_slice(&fs::read(arguments.next().ok_or(USAGE)?)?)?;
    let limit = arguments.next().ok_or(USAGE)?.parse()?;
    let mut segments = Vec::new();
    for file in arguments {
        segments.push(VectorSegment::from_blob(Blob::open(Path::new(&file))?)?);
    }
    segments.sort_by_key(|segment| segment.keys().first().copied());
    let first_key = *segments.iter().find_map(|segment| segment.keys().first()).ok_or(USAGE)?;

    let (mut seconds, mut rows) = (Vec::new(), Vec::new());
    for query in &queries {
        let start = Instant::now();
        let found = VectorQuery::new(query).nearest(&segments, limit, &KeySet::all());
        seconds.push(start.elapsed().as_secs_f64());
        rows.push(found.iter().map(|row| row.key - first_key).collect::<Vec<_>>());
    }
    let searched: usize = segments.iter().map(|segment| segment.keys().len()).sum();
    println!("{}", serde_json::json!({"searched": searched, "seconds": seconds, "rows": rows}));
    Ok(())
}
