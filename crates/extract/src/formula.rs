//! Formulas on one line, as a programmer would type them: `(a+b)/2`, `x^2`, `√(x+1)`.

/// A part of a formula.
pub(crate) enum Term {
    /// Characters that stand side by side.
    Symbols(String),
    /// A fraction, a power or the like, which would change its value if it touched a number.
    Built(String),
}

pub(crate) fn join(terms: impl IntoIterator<Item = Term>) -> String {
    let mut line = String::new();
    let mut after_built = false;
    for term in terms {
        let (is_built, text) = match term {
            Term::Symbols(text) => (false, text),
            Term::Built(text) => (true, text),
        };
        if text.is_empty() {
            continue;
        }
        let touches = line.ends_with(|c: char| c.is_alphanumeric() || c == ')')
            && text.starts_with(|c: char| c.is_alphanumeric() || c == '(');
        if touches && (is_built || after_built) {
            line.push(' ');
        }
        line += &text;
        after_built = is_built;
    }
    line
}

pub(crate) fn fraction(above: &str, below: &str) -> Term {
    Term::Built(format!("{}/{}", grouped(above), grouped(below)))
}

/// A base with what is written low and high beside it. Either may be empty.
pub(crate) fn scripts(base: &str, low: &str, high: &str) -> Term {
    let mut text = if base.chars().all(char::is_alphanumeric) { base.to_owned() } else { grouped(base) };
    for (mark, script) in [('_', low), ('^', high)] {
        if !script.trim().is_empty() {
            text += &format!("{mark}{}", grouped(script));
        }
    }
    Term::Built(text)
}

/// A root, which is the square root if it has no degree.
pub(crate) fn root(degree: &str, inside: &str) -> Term {
    Term::Built(match degree.trim() {
        "" => format!("√{}", grouped(inside)),
        degree => format!("{}^(1/{})", grouped(inside), grouped(degree)),
    })
}

/// In brackets, unless it is one number, one character or in brackets already.
pub(crate) fn grouped(text: &str) -> String {
    let text = text.trim();
    let is_number = text.chars().all(|c| c.is_numeric() || c == '.');
    let is_whole = is_number || text.chars().count() == 1 || is_bracketed(text);
    if is_whole { text.to_owned() } else { format!("({text})") }
}

/// Whether its first character opens a bracket that only its last closes.
fn is_bracketed(text: &str) -> bool {
    let mut depth = 0;
    for (offset, character) in text.char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return offset > 0 && offset + 1 == text.len();
        }
    }
    false
}
