//! Seeded text for tests that need many documents.

const WORDS: [&str; 24] = [
    "anchor", "basket", "candle", "dolphin", "engine", "forest", "garden", "harbor", "island", "jacket", "kettle",
    "ladder", "meadow", "needle", "orchard", "pepper", "quartz", "river", "saddle", "tunnel", "umbrella", "valley",
    "window", "zebra",
];

pub fn word(rng: &mut fastrand::Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

/// Markdown with this many sections, each of which becomes one chunk.
pub fn document(rng: &mut fastrand::Rng, sections: usize) -> String {
    let section = |number| {
        let sentences =
            (0..rng.usize(1..5)).map(|_| format!("The {} is near the {} by the {}.", word(rng), word(rng), word(rng)));
        format!("## Part {number}\n\n{}\n\n", sentences.collect::<Vec<_>>().join(" "))
    };
    (1..=sections).map(section).collect()
}
