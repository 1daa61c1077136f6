//! Reads what a status says: the states that it names, and the records that it links to.

use jiff::civil::Date;

use super::model::{Naming, Relation};
use super::tokens::{Target, Token, is_unspaced, may_name_a_record, tokens};
use super::vocabulary::{AFTER_STATE, LEAD_IN, Meaning, NOTHING, PARTLY, meaning_of};
use crate::Status;

/// All that a record's status fields say.
#[derive(Default)]
pub(super) struct Said {
    states: Vec<State>,
    pub links: Vec<(Relation, Target)>,
    /// Whether the states are offered to choose from, as in a template.
    is_menu: bool,
    /// A field such as `Superseded-By` names a successor.
    has_successor_field: bool,
}

struct State {
    status: Option<Status>,
    date: Option<Date>,
    /// Whether it says by which record, as no list of choices does.
    has_cause: bool,
    /// Whether it is written as what came after the state before it.
    is_next: bool,
}

impl Said {
    /// Reads one line of a status. Returns whether it said anything.
    pub fn read_status(&mut self, line: &str) -> bool {
        let unlisted = line.trim_start_matches([' ', '-', '*', '+', '>']);
        if unlisted.starts_with("[ ]") {
            return false;
        }
        let tokens = tokens(unlisted.strip_prefix("[x]").or(unlisted.strip_prefix("[X]")).unwrap_or(unlisted));
        let (states, links) = (self.states.len(), self.links.len());
        let is_opening = |token: &Token| matches!(token, Token::Word(word) if !word.starts_with(char::is_numeric));
        let mut at = tokens.iter().position(is_opening).unwrap_or(tokens.len());
        let Some(length) = self.read_clause(&tokens, at) else { return false };
        at += length;
        while at < tokens.len() {
            let follows_break = matches!(&tokens[at - 1], Token::Mark(_) | Token::Date(_));
            let is_joined = matches!(&tokens[at], Token::Word(word) if ["and", "but", "in", "or"].contains(&&**word));
            let from = at + usize::from(is_word(tokens.get(at), &["or"]));
            at += (follows_break || is_joined).then(|| self.read_clause(&tokens, from)).flatten().unwrap_or(1);
        }
        let offers = |token: &Token| matches!(token, Token::Mark('|' | '/')) || is_word(Some(token), &["or"]);
        let is_undated = self.states[states..].iter().any(|state| state.date.is_none());
        self.is_menu |= self.states.len() > states + 1 && is_undated && tokens.iter().any(offers);
        self.is_menu |= tokens.first() == Some(&Token::Mark('{'));
        self.states.len() > states || self.links.len() > links
    }

    /// Reads a line that may be a notice such as "Superseded by [X](x.md)". A state without a link is prose there.
    pub fn read_notice(&mut self, line: &str) -> bool {
        if !may_name_a_record(line) {
            return false;
        }
        let mut notice = Said::default();
        notice.read_status(line);
        let is_exact = |(_, target): &(Relation, Target)| !is_bare_number(target) && !target.name.contains("://");
        let counts = notice.links.iter().any(is_exact) && !notice.is_menu;
        if counts {
            self.states.extend(notice.states);
            self.links.extend(notice.links);
        }
        counts
    }

    /// Reads the value of a field that is named for a relation.
    pub fn read_links(&mut self, relation: Relation, value: &str) {
        let tokens = tokens(value.trim_start_matches([' ', '-', '*', '+']));
        let (targets, _) = targets(&tokens);
        let relation =
            if tokens.iter().any(|token| is_word(Some(token), &PARTLY)) { in_part(relation) } else { relation };
        self.has_successor_field |= relation == Relation::SupersededBy && !targets.is_empty();
        self.links.extend(targets.into_iter().map(|target| (relation, target)));
    }

    /// Reads the phrase at `start`, and returns how many tokens it took.
    fn read_clause(&mut self, tokens: &[Token], start: usize) -> Option<usize> {
        let mut at = start;
        let (meaning, length) = loop {
            match phrase_at(tokens.get(at..)?) {
                Some(found) => break found,
                None if is_word(tokens.get(at), &LEAD_IN) || is_word(tokens.get(at), &PARTLY) => at += 1,
                None => return None,
            }
        };
        let after = &tokens[at + length..];
        let clause = &after[..after.iter().position(|token| *token == Token::Mark(';')).unwrap_or(after.len())];
        let is_partial =
            tokens[start..at].iter().chain(clause.iter().take(4)).any(|token| is_word(Some(token), &PARTLY));
        let is_aside = start > 0 && tokens[start - 1] == Token::Mark('(') && !self.states.is_empty();
        let follows = |mark| start > 0 && tokens[start - 1] == Token::Mark(mark);
        let state = |status, has_cause| {
            let is_next = follows('>') || has_cause && follows(';');
            State { status, date: date_near(tokens, start), has_cause, is_next }
        };
        let mut end = at + length;
        match meaning {
            Meaning::State(Some(Status::Superseded)) | Meaning::Link(Relation::SupersededBy) => {
                // "Superseded on DATE by X", "Superseded in part by X", "Superseded: see X".
                let is_filler = |token: &&Token| {
                    matches!(token, Token::Date(_) | Token::Mark(':' | '-' | ',' | '(' | ')' | '>'))
                        || is_word(Some(token), &["by", "on", "in", "part", "see", "the"])
                };
                let skipped = clause.iter().take_while(is_filler).count();
                let (named, taken) = targets(&clause[skipped..]);
                let is_passive = is_word(tokens.get(end - 1), &["被"]);
                if is_word(clause.get(skipped), &NOTHING)
                    || is_passive && !clause.iter().any(|token| is_word(Some(token), &["代", "替"]))
                    || named.is_empty() && matches!(meaning, Meaning::State(_)) && !ends_state(after)
                    || named.is_empty() && matches!(meaning, Meaning::Link(_)) && skipped == clause.len()
                {
                    return None;
                }
                let is_reason = is_word(tokens.get(end - 1), &["of"]);
                let status = if is_partial { Status::Accepted } else { Status::Superseded };
                self.states.extend((!is_reason).then(|| state(Some(status), !named.is_empty() && !is_partial)));
                let relation = if is_partial { Relation::AmendedBy } else { Relation::SupersededBy };
                end += if named.is_empty() { 0 } else { skipped + taken };
                self.links.extend(named.into_iter().map(|target| (relation, target)));
            }
            Meaning::State(_) if !ends_state(after) || is_partial && at > start => return None,
            Meaning::State(_) if is_aside => {}
            Meaning::State(status) => {
                let has_cause = is_word(after.first(), &["by"]) && matches!(after.get(1), Some(Token::Target(_)));
                self.states.push(state(status, has_cause));
            }
            Meaning::Link(relation) => {
                let (named, taken) = targets(after);
                end += Some(taken).filter(|_| !named.is_empty())?;
                let relation = if is_partial { in_part(relation) } else { relation };
                self.links.extend(named.into_iter().map(|target| (relation, target)));
            }
        }
        Some(end - start)
    }

    /// The state that holds, if the record leaves no doubt of it.
    pub fn status(&self) -> Option<Status> {
        if self.is_menu() {
            return None;
        }
        let status = self.latest().and_then(|state| state.status);
        if self.has_successor_field && !status.is_some_and(Status::is_retired) {
            Some(Status::Superseded)
        } else {
            status
        }
    }

    fn latest(&self) -> Option<&State> {
        let last = self.states.last()?;
        if self.states.iter().all(|state| state.date.is_some()) {
            return self.states.iter().max_by_key(|state| state.date);
        }
        let agree = self.states.iter().all(|state| state.status == last.status);
        let has_moved_on = self.states.len() == 2 && (last.is_next || last.date.is_some());
        let caused = self.states.iter().rfind(|state| state.has_cause);
        caused.or(Some(last).filter(|_| agree || has_moved_on))
    }

    pub fn is_menu(&self) -> bool {
        let is_offered = |status: &Status| {
            self.states.iter().any(|state| state.status == Some(*status) && state.date.is_none() && !state.is_next)
        };
        self.is_menu || Status::ALL.iter().filter(|status| is_offered(status)).count() > 2
    }

    /// The day on which it was accepted or else proposed.
    pub fn date(&self) -> Option<Date> {
        let dated = |status| self.states.iter().find(|state| state.status == Some(status))?.date;
        dated(Status::Accepted).or_else(|| dated(Status::Proposed))
    }
}

/// Whether `value` is one state and nothing more, so that another can take its place without loss.
pub(super) fn is_lone_state(value: &str) -> bool {
    let tokens = tokens(value);
    let is_plain = !value.contains(['~', '<']);
    matches!(phrase_at(&tokens), Some((Meaning::State(_), length)) if is_plain && tokens[length..].iter().all(|token| *token == Token::Mark('.')))
}

fn in_part(relation: Relation) -> Relation {
    match relation {
        Relation::Supersedes => Relation::Amends,
        Relation::SupersededBy => Relation::AmendedBy,
        other => other,
    }
}

fn is_word(token: Option<&Token>, words: &[&str]) -> bool {
    matches!(token, Some(Token::Word(word)) if words.contains(&word.as_str()))
}

fn is_bare_number(target: &Target) -> bool {
    target.naming == Naming::Number && target.name.starts_with(char::is_numeric)
}

fn ends_state(after: &[Token]) -> bool {
    !matches!(after.first(), Some(Token::Word(_)))
        || is_word(after.first(), &AFTER_STATE)
        || is_word(after.first(), &["or"])
}

/// The longest phrase that `tokens` start with, and its length.
fn phrase_at(tokens: &[Token]) -> Option<(Meaning, usize)> {
    let (mut typed, mut found) = (String::new(), None);
    for (index, token) in tokens.iter().enumerate().take(7) {
        match token {
            Token::Mark('-') if index > 0 => continue,
            Token::Word(word) if typed.is_empty() || word.starts_with(is_unspaced) => typed.push_str(word),
            Token::Word(word) => typed.extend([" ", word]),
            _ => break,
        }
        found = meaning_of(&typed).map(|meaning| (meaning, index + 1)).or(found);
    }
    found
}

/// The records that `tokens` start by naming, and how many tokens that takes.
fn targets(tokens: &[Token]) -> (Vec<Target>, usize) {
    let (mut named, mut taken) = (Vec::<Target>::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        let counts_things =
            matches!(next, Some(Token::Word(word)) if !word.starts_with(is_unspaced)) && !is_word(next, &AFTER_STATE);
        match token {
            Token::Target(target) if is_bare_number(target) && counts_things => break,
            Token::Target(target) => {
                // In "ADR-9: [Title](9-x.md)", the path is the more exact name of the same record.
                let restates = target.naming == Naming::Path
                    && at > 0
                    && !matches!(tokens[at - 1], Token::Mark(',') | Token::Word(_));
                named.pop_if(|last| restates && last.naming == Naming::Number);
                named.push(target.clone());
                taken = at + 1;
            }
            Token::Mark(',' | ':' | '-' | '(') => {}
            _ if is_word(Some(token), &["and", "et", "und", "y", "adr", "rfc", "pep", "decision"]) => {}
            _ => break,
        }
    }
    (named, taken)
}

/// The date that opens the line, or else the first one after the clause at `start` begins.
fn date_near(tokens: &[Token], start: usize) -> Option<Date> {
    let date = |token: &Token| if let Token::Date(date) = token { Some(*date) } else { None };
    let opening = tokens.iter().take_while(|token| !matches!(token, Token::Word(_))).find_map(date);
    opening.or_else(|| tokens[start..].iter().take_while(|token| **token != Token::Mark(';')).find_map(date))
}
