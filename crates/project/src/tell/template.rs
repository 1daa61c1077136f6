//! Fills a Handlebars template, so that what the user typed stays text.
//!
//! Handlebars sees only stand-ins for the values. They are put in afterwards, when it is known which of them landed in
//! the document's frontmatter and so need quotes.

use std::collections::BTreeMap;

use docent_base::Frontmatter;
use handlebars::Handlebars;

use crate::yaml::{self, Fault};

/// Handlebars recurses for each block, and a template can come with a clone.
const MAX_BLOCKS: usize = 100;
const MAX_BRACKETS: usize = 8;
const MAX_DOCUMENT_BYTES: usize = 16 << 20;
/// Private-use characters around a value's name.
const OPEN: char = '\u{f0000}';
const CLOSE: char = '\u{f0001}';

/// What the variables hold. One that is missing or empty is false.
pub type Values = BTreeMap<String, String>;

pub struct Template {
    registry: Handlebars<'static>,
}

pub struct Document {
    pub text: String,
    /// The headings of the sections that hold no value.
    pub open_sections: Vec<String>,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        check_limits(text)?;
        let mut registry = Handlebars::new();
        registry.register_escape_fn(handlebars::no_escape);
        // No value is a list, so a loop is always empty; nested over `this`, it would never end.
        registry.register_helper("each", Box::new(EmptyLoop));
        registry.register_template_string("", text).map_err(|error| {
            Fault::new(error.pos().map_or(1, |(line, _)| line), format!("not valid Handlebars: {}", error.reason()))
        })?;
        Ok(Self { registry })
    }

    /// `values` must have `title` and `statement`. A template with no place for the statement gets it below its title.
    pub fn fill(&self, values: &Values) -> Result<Document, Fault> {
        // A variable that the template compares with something needs its real value.
        let skeleton = self.render(values, |name| name == "title" || name == "statement")?;
        let open_sections = open_sections(&self.render(values, |_| true)?);
        let growth = skeleton.matches(&stand_in("statement")).count() * values["statement"].len();
        if growth > MAX_DOCUMENT_BYTES {
            return Err(Fault::new(1, "the document would be larger than the limit of 16 MiB"));
        }
        let (front, body) = skeleton.split_at(Frontmatter::length(&skeleton));
        let mut text: String = front.split_inclusive('\n').map(|line| fill_yaml_line(line, values)).collect();
        text.push_str(&fill_text(body, values));
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(Document { text, open_sections })
    }

    fn render(&self, values: &Values, is_deferred: impl Fn(&str) -> bool) -> Result<String, Fault> {
        let shown = |name: &str, value: &str| {
            if is_deferred(name) && !value.is_empty() { stand_in(name) } else { value.into() }
        };
        let data: Values = values.iter().map(|(name, value)| (name.clone(), shown(name, value))).collect();
        let mut text = self.registry.render("", &data).map_err(|error| {
            Fault::new(error.line_no.unwrap_or(1), format!("the template cannot be filled: {}", error.reason()))
        })?;
        let body = Frontmatter::length(&text);
        if !text[body..].contains(&stand_in("statement")) {
            let title = text[body..].trim_start().split_inclusive('\n').next().filter(|line| line.starts_with('#'));
            let at = title.map_or(body, |line| text.len() - text[body..].trim_start().len() + line.len());
            let gap = if text[at..].starts_with(['\n', '\r']) { "\n" } else { "\n\n" };
            text.insert_str(at, &format!("{}{}{gap}", if at == 0 { "" } else { "\n" }, stand_in("statement")));
        }
        Ok(text)
    }
}

struct EmptyLoop;

impl handlebars::HelperDef for EmptyLoop {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &handlebars::Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc handlebars::Context,
        state: &mut handlebars::RenderContext<'reg, 'rc>,
        out: &mut dyn handlebars::Output,
    ) -> handlebars::HelperResult {
        use handlebars::Renderable;
        helper.inverse().map_or(Ok(()), |otherwise| otherwise.render(registry, context, state, out))
    }
}

fn check_limits(text: &str) -> Result<(), Fault> {
    let mut blocks = 0;
    for (at, _) in text.match_indices("{{") {
        let fault = |cause: &str| Err(Fault::new(text[..at].matches('\n').count() + 1, cause));
        let tag = text[at + 2..].split("}}").next().unwrap_or_default();
        let tag = tag.trim_start_matches(|c: char| c == '~' || c.is_whitespace());
        if tag.trim_start_matches(['#', ' ']).starts_with(['>', '*']) {
            return fault("partials and decorators are not supported");
        }
        blocks += usize::from(tag.starts_with(['#', '^']) || tag.starts_with("else "));
        if blocks > MAX_BLOCKS {
            return fault(&format!("the template has more than the limit of {MAX_BLOCKS} blocks"));
        }
        if !tag.starts_with('!') && tag.matches(['(', '[', '{']).count() > MAX_BRACKETS {
            return fault(&format!("a tag is not closed, or has more than the limit of {MAX_BRACKETS} brackets"));
        }
    }
    Ok(())
}

fn stand_in(name: &str) -> String {
    format!("{OPEN}{name}{CLOSE}")
}

/// In one pass, so that a value is never searched for stand-ins.
fn fill_text(skeleton: &str, values: &Values) -> String {
    let mut pieces = skeleton.split(OPEN);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once(CLOSE).unwrap_or(("", piece));
        text.extend([values.get(name).map_or("", String::as_str), rest]);
    }
    text
}

fn fill_yaml_line(line: &str, values: &Values) -> String {
    let Some(first) = line.find(OPEN) else { return line.into() };
    let content = line.trim_start_matches([' ', '-']);
    let start = line[..first].find(": ").map_or(line.len() - content.len(), |colon| colon + 2);
    let (key, value) = (&line[..start], line[start..].trim());
    let unquote = |value: &str| {
        let inside = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
        yaml::quoted(&fill_text(inside.unwrap_or(value), values))
    };
    let value = match value.strip_prefix('[').and_then(|items| items.strip_suffix(']')) {
        Some(items) => {
            format!("[{}]", items.split(',').map(|item| unquote(item.trim())).collect::<Vec<_>>().join(", "))
        }
        None => unquote(value),
    };
    format!("{key}{value}{}", &line[line.trim_end().len()..])
}

fn open_sections(skeleton: &str) -> Vec<String> {
    // The level and heading of each section, and whether it has any text and any value.
    let mut sections: Vec<(usize, &str, bool, bool)> = Vec::new();
    let mut in_code = false;
    for line in skeleton[Frontmatter::length(skeleton)..].lines() {
        in_code ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        let level = line.len() - line.trim_start_matches('#').len();
        if !in_code && level > 0 && line[level..].starts_with(' ') {
            sections.push((level, line[level..].trim(), false, line.contains(OPEN)));
        } else if let Some((_, _, has_text, has_value)) = sections.last_mut() {
            *has_text |= !line.trim().is_empty();
            // A template may state the status itself.
            *has_value |= line.contains(OPEN) || line.trim().eq_ignore_ascii_case("accepted");
        }
    }
    let open = sections.iter().enumerate().filter(|&(at, &(level, _, has_text, has_value))| {
        let only_groups = !has_text && sections.get(at + 1).is_some_and(|next| next.0 > level);
        level > 1 && !has_value && !only_groups
    });
    open.map(|(_, section)| section.1.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(template: &str, title: &str, statement: &str) -> Result<Document, Fault> {
        let values = [("title", title), ("statement", statement), ("status", "draft")];
        Template::parse(template)?.fill(&values.map(|(name, value)| (name.into(), value.into())).into())
    }

    #[test]
    fn values_stay_text() {
        let (title, statement) = ("a: \"b\" #c", format!("{{{{status}}}} <&>\n---\n## Mine {}", stand_in("title")));
        let template =
            "---\na: {{title}}\nb: 'On {{title}}'\nc: [x, {{title}}]\nd: {{status}}\n---\n# {{title}}\n{{statement}}";
        let document = fill(template, title, &statement).unwrap();
        let (front, body) = document.text.split_at(Frontmatter::length(&document.text));
        assert_eq!(body, format!("# {title}\n{statement}\n"));
        let entries = yaml::parse(front).unwrap();
        let texts: Vec<_> = entries.iter().flat_map(|entry| entry.texts().unwrap()).map(|(text, _)| text).collect();
        assert_eq!(texts, [title, &format!("On {title}"), "x", title, "draft"]);
        assert_eq!(document.open_sections, [""; 0]);
    }

    #[test]
    fn a_statement_without_a_place_goes_below_the_title() {
        let template = "# {{title}}\n\n## Status\n{{status}}\n## Why\n### Now\nSay why.\n```\n## No\n```\n\
                        {{#if (eq status \"draft\")}}D{{/if}}{{#if x}}X{{/if}}{{#each y}}Y{{else}}N{{/each}}";
        let document = fill(template, "T", "S").unwrap();
        assert!(document.text.starts_with("# T\n\nS\n\n## Status\ndraft\n") && document.text.ends_with("```\nDN\n"));
        assert_eq!(document.open_sections, ["Now"]);
    }

    #[test]
    fn a_bad_template_names_its_line() {
        let nested = format!("\n{}{}", "{{#if title}}".repeat(5000), "{{/if}}".repeat(5000));
        let brackets = format!("\n{{{{a {}}}}}", "(a ".repeat(5000));
        for template in
            ["\n{{#if a}}{{/with}}", "\n{{shout title}}", "\n{{#*inline \"a\"}}{{> a}}{{/inline}}", &nested, &brackets]
        {
            assert_eq!(fill(template, "T", "S").err().map(|fault| fault.line), Some(2), "{template:.40}");
        }
    }
}
