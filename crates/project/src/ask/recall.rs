//! Finds the passages for a question about now, about how things were, or about certain days.

use docent_documents::{Error as IndexError, Filters, Hit, Index, MAX_HITS, Passage, SearchReply, SearchRequest};
use docent_extract::Status;

use super::period::{Period, asks_for_all, is_about_the_past};
use super::present::Present;
use super::selection::Selection;
use super::voice::{gist_among, record_of};
use crate::error::Error;

/// The evidence of a passage that is cited for its date alone: enough for `medium`, and never for `high`.
const DATED: f64 = 0.53;
/// So many documents are read for a list of what happened.
const MAX_LISTED: usize = 40;

pub(super) struct Recall {
    pub found: Option<SearchReply>,
    pub limitations: Vec<String>,
    /// Pairs of citations that may disagree, the one to go by first.
    pub disputes: Vec<[String; 2]>,
}

impl Recall {
    pub fn of(
        index: &Index,
        question: &SearchRequest,
        search: impl Fn(&SearchRequest) -> Result<Option<SearchReply>, Error>,
    ) -> Result<Self, Error> {
        let mut recall = Self { found: None, limitations: Vec::new(), disputes: Vec::new() };
        let Filters { since, until, fields, .. } = &question.filters;
        let has_dates = since.is_some() || until.is_some();
        if let Some(period) = Period::in_question(&question.query, jiff::Zoned::now().date()).filter(|_| !has_dates) {
            let filters = Filters {
                since: Some(period.since.to_string()),
                until: Some(period.until.to_string()),
                ..question.filters.clone()
            };
            let query = if period.is_all_asked() { question.query.clone() } else { period.rest.clone() };
            let dated = SearchRequest { query, filters, ..question.clone() };
            recall.found = search(&dated)?;
            let Some(found) = &recall.found else { return Ok(recall) };
            if period.is_all_asked() {
                return recall.list(index, &dated);
            }
            let (days, best_dated) = (days_of(&dated.filters)?, best_evidence(found));
            let is_meant = |undated: &SearchReply| best_evidence(undated) <= best_dated;
            let undated = if period.looks_back && best_dated.is_some() { None } else { search(question)? };
            if best_dated.is_some() && undated.as_ref().is_none_or(is_meant) {
                recall.limitations.push(format!("the question was taken to be about {days}"));
                return recall.order(index, &dated, true);
            }
            if best_dated.is_none() {
                recall.limitations.push(format!("nothing on this is dated {days}, so passages of any date are cited"));
            }
            recall.found = undated;
        } else {
            recall.found = search(question)?;
        }
        if has_dates && asks_for_all(&question.query) {
            return recall.list(index, question);
        }
        let asks_by_status =
            fields.iter().any(|(key, value)| key == "status" && !["current", "accepted"].contains(&&**value));
        recall.order(index, question, until.is_some() || asks_by_status || is_about_the_past(&question.query))
    }

    fn order(mut self, index: &Index, question: &SearchRequest, is_past: bool) -> Result<Self, Error> {
        let Some(found) = &mut self.found else { return Ok(self) };
        let mut present = Present::new(index, &question.filters, &question.query, std::mem::take(&mut found.hits))?;
        present.cite_points_for_titles()?;
        present.follow_links(!is_past)?;
        if !is_past {
            // A question that names a version asks about that one.
            if !question.query.contains(|c: char| c.is_ascii_digit()) {
                present.prefer_later_releases();
            }
            present.prefer_decisions_to_pages()?;
            present.prefer_later_records()?;
        }
        (found.hits, self.disputes) = (present.hits, present.disputes);
        self.limitations.append(&mut found.limitations);
        Ok(self)
    }

    /// Cites the point of each record of those days, as no words of the question could tell them apart.
    fn list(mut self, index: &Index, question: &SearchRequest) -> Result<Self, Error> {
        let Some(found) = &mut self.found else { return Ok(self) };
        let passages = index.passages(&question.filters, None, MAX_LISTED)?;
        let records = passages.chunk_by(|a, b| record_of(a) == record_of(b) && a.about.date == b.about.date);
        let mut points: Vec<&Passage> = records.filter_map(|record| gist_among(record.iter())).collect();
        let asks_for_decisions = ["decid", "decis"].iter().any(|stem| question.query.to_lowercase().contains(stem));
        points.sort_by_key(|passage| {
            let is_wanted = passage.facts.is_decision() || !asks_for_decisions;
            std::cmp::Reverse((is_wanted, !passage.about.status.is_some_and(Status::is_retired), &passage.about.date))
        });
        let days = days_of(&question.filters)?;
        self.limitations.push(match points.len() {
            0 => format!("nothing is dated {days}"),
            count if count > question.top_k => {
                format!("{count} or more passages are dated {days}; raise the limit to see the rest")
            }
            _ => format!("these are the passages that are dated {days}"),
        });
        self.limitations.append(&mut found.limitations);
        found.hits =
            (1..=MAX_HITS).zip(points).map(|(rank, passage)| Hit::unranked(passage.clone(), rank, DATED)).collect();
        Ok(self)
    }
}

/// That of the first hit that would be cited.
fn best_evidence(found: &SearchReply) -> Option<f64> {
    Selection::new(&found.hits, 1).hits.first().map(|hit| hit.evidence)
}

fn days_of(filters: &Filters) -> Result<String, IndexError> {
    Ok(match filters.days()? {
        (Some(since), Some(until)) if since == until => since,
        (Some(since), Some(until)) => format!("{since} to {until}"),
        (Some(since), None) => format!("{since} or later"),
        (None, until) => format!("{} or earlier", until.unwrap_or_default()),
    })
}
