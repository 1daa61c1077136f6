//! For `scripts/fit_hook.py`: `signals CACHE ROOT...` reads a JSON string a line, and prints what the hook sees of each.

use std::error::Error;
use std::path::PathBuf;

use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Models};
use docent_skills::{Library, LibrarySettings, Search, cues, request_in};
use serde_json::json;

const CANDIDATES: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let mut folders = std::env::args_os().skip(1).map(PathBuf::from);
    let cache = folders.next().ok_or("usage: signals CACHE ROOT...")?;
    let embedder = Models::from_env(&cache).embedder(DEFAULT_EMBEDDING_MODEL)?;
    let roots: Vec<_> = folders.collect();
    let has_roots = !roots.is_empty();
    let mut library = Library::open(
        &LibrarySettings { roots, bundled: has_roots, cache: Some(cache), ..LibrarySettings::default() },
        None,
    );
    library.fill_vectors(&embedder, None);
    for line in std::io::stdin().lines() {
        let prompt: String = serde_json::from_str(&line?)?;
        let candidates = |embedder| {
            let search = Search { explain: true, ..Search::new(&prompt, CANDIDATES, embedder) };
            let hits = library.search_with(&search).hits.into_iter();
            hits.filter_map(|hit| Some((hit.skill.id.clone(), hit.explanation?.signals?))).collect::<Vec<_>>()
        };
        if has_roots {
            println!("{}", json!({"words": candidates(None), "model": candidates(Some(&embedder))}));
        } else {
            let request = request_in(&prompt);
            println!(
                "{}",
                json!({"request": request, "cues": cues(&request), "vector": embedder.embed_query(&request)?})
            );
        }
    }
    Ok(())
}
