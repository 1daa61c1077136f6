//! The `skills` globs, which say which ids are enabled.

use globset::{GlobBuilder, GlobMatcher};

use crate::skill::Origin;

pub(crate) struct Pattern {
    pub typed: String,
    pub opts_out: bool,
    /// An invalid glob matches nothing, and lint says why.
    pub glob: Result<GlobMatcher, globset::Error>,
}

impl Pattern {
    fn new(typed: &str) -> Self {
        let opt_out = typed.trim().strip_prefix('!');
        let text = opt_out.unwrap_or(typed).trim().replace('\\', "/");
        let text = text.trim_start_matches("./").trim_start_matches('/');
        let text = if text.ends_with('/') { format!("{text}**") } else { text.to_owned() };
        let glob = GlobBuilder::new(&text).literal_separator(true).build().map(|glob| glob.compile_matcher());
        Self { typed: typed.to_owned(), opts_out: opt_out.is_some(), glob }
    }

    pub fn matches(&self, id: &str) -> bool {
        self.glob.as_ref().is_ok_and(|glob| glob.is_match(id))
    }
}

/// `None` stands for a config without the key.
pub(crate) struct Selection(pub Option<Vec<Pattern>>);

impl Selection {
    pub fn new(patterns: Option<&[String]>) -> Self {
        Self(patterns.map(|patterns| patterns.iter().map(|typed| Pattern::new(typed)).collect()))
    }

    pub fn enables(&self, id: &str, origin: Origin) -> bool {
        let Some(patterns) = &self.0 else { return true };
        match origin {
            Origin::Root => !patterns.iter().any(|pattern| pattern.opts_out && pattern.matches(id)),
            _ => patterns.iter().rfind(|pattern| pattern.matches(id)).is_some_and(|pattern| !pattern.opts_out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selection(patterns: &[&str]) -> Selection {
        Selection::new(Some(&patterns.iter().map(|&pattern| pattern.to_owned()).collect::<Vec<_>>()))
    }

    fn plainly_matches(pattern: &[&str], id: &[&str]) -> bool {
        match (pattern, id) {
            ([], _) => id.is_empty(),
            (["**"], _) => !id.is_empty(),
            (["**", rest @ ..], _) => (0..=id.len()).any(|skip| plainly_matches(rest, &id[skip..])),
            ([first, rest @ ..], [segment, others @ ..]) => {
                (*first == "*" || first == segment) && plainly_matches(rest, others)
            }
            _ => false,
        }
    }

    #[test]
    fn agrees_with_matching_segment_by_segment() {
        const SEGMENTS: [&str; 5] = ["git", "gitlab", ".dot", "*", "**"];
        let mut rng = fastrand::Rng::with_seed(7);
        let path = |rng: &mut fastrand::Rng, kinds| -> Vec<_> {
            (0..rng.usize(1..4)).map(|_| SEGMENTS[rng.usize(..kinds)]).collect()
        };
        for _ in 0..300 {
            let rules: Vec<_> = (0..rng.usize(0..5)).map(|_| (rng.bool(), path(&mut rng, 5))).collect();
            let typed: Vec<_> =
                rules.iter().map(|(out, glob)| format!("{}{}", if *out { "!" } else { "" }, glob.join("/"))).collect();
            let selection = Selection::new(Some(&typed));
            for _ in 0..20 {
                let id = path(&mut rng, 3);
                let verdicts: Vec<bool> =
                    rules.iter().filter(|(_, glob)| plainly_matches(glob, &id)).map(|(out, _)| !out).collect();
                let id = id.join("/");
                assert_eq!(selection.enables(&id, Origin::Project), verdicts.last() == Some(&true), "{typed:?} {id}");
                assert_eq!(selection.enables(&id, Origin::Root), !verdicts.contains(&false), "{typed:?} {id}");
            }
        }
    }

    #[test]
    fn no_key_enables_all_and_an_empty_list_only_the_roots() {
        assert!(Selection::new(None).enables("git/commit", Origin::Bundled));
        assert!(!selection(&[]).enables("git/commit", Origin::Bundled));
        assert!(selection(&[]).enables("git/commit", Origin::Root));
    }

    #[test]
    fn reads_other_spellings_of_a_folder() {
        for pattern in ["git/", "./git/*", "/git/*", r"git\*", " git/* ", "{git,hg}/*"] {
            assert!(selection(&[pattern]).enables("git/commit", Origin::Project), "{pattern}");
        }
        assert!(!selection(&["**", "! git/commit"]).enables("git/commit", Origin::Project));
        assert!(selection(&["**", "![git"]).enables("git/commit", Origin::Project));
    }
}
