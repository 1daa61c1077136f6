//! What the user asks for in a prompt: not what the agent put there, what was pasted, or what is ruled out.

use std::borrow::Cow;

/// Up to this length a request is one thought, and about fits a small model's window.
const SHORT_BYTES: usize = 1000;
/// How much of each end of a long prompt is read at all.
const END_BYTES: usize = 4000;
/// The longest paragraph or line that is taken for a request of its own.
const REQUEST_BYTES: usize = 500;
/// Each costs a search of the rest of the prompt.
const MOST_UNCLOSED_TAGS: usize = 8;

/// Agents wrap their own text in tags whose names have a `-` or `_`. These are the exceptions, each way.
const AGENTS_TAGS: [&str; 6] = ["notification", "heartbeat", "message", "skill", "stdout", "stderr"];
const USERS_TAGS: [&str; 4] = ["user_query", "user_request", "user_message", "user_prompt"];
/// How prompts begin that an agent wrote whole.
const AGENTS_OPENINGS: [&str; 5] = [
    "This session is being continued from",
    "Base directory for this skill:",
    "Stop hook feedback:",
    "Another Claude session sent a message",
    "# AGENTS.md instructions",
];
const AGENTS_LINES: [&str; 5] = [
    "[Request interrupted",
    "Caveat: The messages below",
    "Read the output file to retrieve",
    "Full transcript available at",
    "Tool loaded.",
];
/// How the lines of terminals, traces, diffs and quotations begin.
const OUTPUT_OPENINGS: [&str; 24] = [
    "$ ",
    "% ",
    "❯",
    "➜",
    ">",
    "PS ",
    "⏺",
    "⎿",
    "●",
    "│",
    "✓",
    "✗",
    "@@",
    "diff --git",
    "Traceback",
    "File \"",
    "npm ERR",
    "error:",
    "error[",
    "warning:",
    "fatal:",
    "hint:",
    "remote:",
    "On branch ",
];
/// What follows these is ruled out, where they begin a clause; and where they stand anywhere.
const REFUSALS: [&str; 8] = ["don't", "dont", "do not", "never", "no need", "not", "skip", "hold off"];
const CONTRASTS: [&str; 7] =
    ["without", "instead of", "rather than", "don't want", "dont want", "don't need", "dont need"];
const NO_REFUSALS: [&str; 5] = ["forget", "know", "understand", "sure", "only"];
const CONJUNCTIONS: [&str; 6] = ["and", "but", "please", "pls", "also", "ok"];
const RESUMPTIONS: [&str; 5] = ["but", "just", "instead", "then", "-"];

/// The user's own request; empty if the prompt holds none.
pub fn request_in(prompt: &str) -> String {
    let prompt = without_agents_text(prompt);
    let prompt = prompt.trim();
    if AGENTS_OPENINGS.iter().any(|opening| prompt.starts_with(opening)) {
        return String::new();
    }
    let typed = without_pastes(&bounded(without_slash_command(prompt)));
    typed.split('\n').map(without_refusals).collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The text and, if it is long, its opening and its close: people ask before or after what they explain.
pub(super) fn parts(text: &str) -> Vec<Cow<'_, str>> {
    let text = text.trim();
    if text.len() <= SHORT_BYTES {
        return vec![text.into()];
    }
    let [head, tail] = ends(text, REQUEST_BYTES);
    let breaks = ["\n\n", "\n\r\n", "\n"];
    let opening = breaks.iter().find_map(|gap| head.split_once(gap)).map_or(head, |(before, _)| before);
    let close = breaks.iter().find_map(|gap| tail.rsplit_once(gap)).map_or(tail, |(_, after)| after);
    vec![bounded(text), opening.into(), close.into()]
}

fn bounded(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * END_BYTES { text.into() } else { ends(text, END_BYTES).join("\n").into() }
}

fn ends(text: &str, bytes: usize) -> [&str; 2] {
    [&text[..text.floor_char_boundary(bytes)], &text[text.ceil_char_boundary(text.len() - bytes)..]]
}

/// Also without fenced code, whose fences may lie too far apart to be seen once the prompt is cut.
fn without_agents_text(mut rest: &str) -> String {
    let (mut kept, mut unclosed) = (String::new(), 0);
    while let Some(at) = rest.find(['<', '`']).filter(|_| unclosed < MOST_UNCLOSED_TAGS) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let name =
            rest[1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().unwrap_or_default();
        let is_agents = (name.contains(['-', '_']) || AGENTS_TAGS.contains(&name)) && !USERS_TAGS.contains(&name);
        let closing = match rest.starts_with('<') {
            true => is_agents.then(|| format!("</{name}>")),
            false => rest.starts_with("```").then(|| "```".into()),
        };
        match closing.map(|closing| Some(3 + rest.get(3..)?.find(&closing)? + closing.len())) {
            Some(Some(end)) => {
                kept.push_str("\n\n");
                rest = &rest[end..];
            }
            unended => {
                unclosed += usize::from(unended.is_some());
                kept.push_str(&rest[..1]);
                rest = &rest[1..];
            }
        }
    }
    USERS_TAGS
        .iter()
        .fold(kept + rest, |text, tag| text.replace(&format!("<{tag}>"), "").replace(&format!("</{tag}>"), ""))
}

/// With `/commit`, the user has chosen already.
fn without_slash_command(prompt: &str) -> &str {
    let word = prompt.split(char::is_whitespace).next().unwrap_or_default();
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
    if word.strip_prefix('/').is_some_and(is_name) { &prompt[word.len()..] } else { prompt }
}

/// Output runs from its first line to the end of the paragraph, but a last line of prose is the user's again.
fn without_pastes(prompt: &str) -> String {
    let lines: Vec<&str> =
        prompt.lines().filter(|line| !AGENTS_LINES.iter().any(|own| line.starts_with(own))).collect();
    let (mut kept, mut output_lines, mut is_in_output) = (Vec::new(), 0, false);
    for (at, &line) in lines.iter().enumerate() {
        let opens_output = OUTPUT_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening));
        if line.trim().is_empty() {
            (output_lines, is_in_output) = (0, false);
            kept.push("");
        } else if lines.len() > 1 && (opens_output || !is_prose(line)) {
            output_lines += 1;
            is_in_output |= output_lines > 1 || opens_output && !line.starts_with('>');
        } else if !is_in_output || at + 1 == lines.len() {
            kept.push(line);
        }
    }
    kept.join("\n")
}

/// Whether a line begins as sentences do, and half of it is plain words.
fn is_prose(line: &str) -> bool {
    let text = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let item = ["- ", "* ", ". ", ") ", "# ", "## ", "### "].iter().find_map(|mark| text.strip_prefix(mark));
    let is_indented = item.is_none() && (line.starts_with("  ") || line.starts_with('\t'));
    let words: Vec<&str> = item.unwrap_or(line).split_whitespace().collect();
    let is_plain = |word: &&&str| {
        let word = word.trim_matches(|c: char| ".,:!?\"'()*`".contains(c));
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || !c.is_ascii() || "'-".contains(c))
    };
    let first = words.first().copied().unwrap_or_default();
    let is_stamped = first.starts_with('[') && !first.starts_with("[Image") && !first.starts_with("[Pasted")
        || first.starts_with(|c: char| c.is_ascii_digit()) && first.contains([':', '-'])
        || first.ends_with("Error:")
        || first.ends_with("Exception:")
        || ["ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL"].iter().any(|level| first.starts_with(level));
    !is_indented
        && !is_stamped
        && !line.trim_end().ends_with([';', '{', '}'])
        && 2 * words.iter().filter(is_plain).count() >= words.len()
}

/// The refusal itself stays, since it shows what kind of turn this is.
fn without_refusals(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let plain: Vec<String> =
        words.iter().map(|word| word.trim_end_matches(is_stop).to_lowercase().replace('’', "'")).collect();
    let (mut kept, mut at, mut begins_clause) = (Vec::new(), 0, true);
    while at < words.len() {
        let is_here = |cue: &&&str| {
            cue.split(' ').enumerate().all(|(step, word)| plain.get(at + step).is_some_and(|own| own == word))
        };
        let cue = CONTRASTS.iter().find(is_here).or_else(|| REFUSALS.iter().find(is_here).filter(|_| begins_clause));
        let after = at + cue.map_or(1, |cue| cue.split(' ').count());
        kept.extend(words[at..after].iter().map(|&word| word.to_owned()));
        begins_clause = words[after - 1].ends_with(is_stop) || CONJUNCTIONS.contains(&&*plain[at]);
        at = after;
        if cue.is_some() && !begins_clause && plain.get(at).is_some_and(|next| !NO_REFUSALS.contains(&&**next)) {
            while at < words.len() && !begins_clause && !RESUMPTIONS.contains(&&*plain[at]) {
                begins_clause = words[at].ends_with(is_stop);
                at += 1;
            }
            kept.push("…,".into());
            begins_clause = true;
        }
    }
    kept.join(" ")
}

fn is_stop(c: char) -> bool {
    ".,;:!?".contains(c)
}

#[cfg(test)]
mod tests {
    use super::request_in;

    #[test]
    fn only_what_the_user_asks_for_is_left() {
        for (prompt, request) in [
            ("<task-notification>\n<summary>Open a PR</summary>\n</task-notification>", ""),
            ("<teammate-message from=\"a\">commit it</teammate-message> thanks", "thanks"),
            ("<ide_selection>fn commit()</ide_selection>\nreview this", "review this"),
            ("<user_query>\ncommit\n</user_query>", "commit"),
            ("<my-button> is not drawn if a < b", "<my-button> is not drawn if a < b"),
            ("This session is being continued from a previous one. Commit.", ""),
            ("/commit", ""),
            ("/api/users is slow", "/api/users is slow"),
            ("why?\n```\ngit commit\n```", "why?"),
            ("look\n$ git status\nChanges to be committed:\n\tnew file: a\n\nis that right", "look\n\nis that right"),
            ("12:00:01 commit ok\n12:00:02 commit failed\nwhat happened", "what happened"),
            ("two things:\n1. fix src/a.rs\n  - then commit it", "two things:\n1. fix src/a.rs\n- then commit it"),
            ("Don’t commit yet, run the tests", "Don’t …, run the tests"),
            ("push it without opening a PR but do commit", "push it without …, but do commit"),
            ("don't forget to commit", "don't forget to commit"),
            ("it does not deploy", "it does not deploy"),
        ] {
            assert_eq!(request_in(prompt), request, "{prompt}");
        }
    }

    #[test]
    fn any_text_has_a_request() {
        const PIECES: [&str; 14] =
            ["<", "</", "a-b", ">", "`", "```", "\n", " ", "é", "合", "don't ", "do not", ",", "/"];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let prompt: String = (0..rng.usize(..16)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
            assert!(request_in(&prompt).matches('合').count() <= prompt.matches('合').count());
        }
    }
}
