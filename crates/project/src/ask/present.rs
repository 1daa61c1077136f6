//! Puts first what holds now.
//!
//! Ranking says which passages are on the question's subject. Among those, links say which holds, and then dates or
//! versions. A passage that takes another's place takes its evidence too, as it answers the same question.

use std::collections::HashMap;

use docent_documents::{Filters, Hit, Index, Lineage, Passage, RecordId};
use docent_extract::{Kind, Release, Status};
use jiff::ToSpan;

use super::voice::{Voice, gist_among, is_header, is_record, record_of};
use crate::error::Error;
use crate::records::{Terms, is_outdated, share, terms_of};

/// So many of the best hits are looked at.
const LOOKED_AT: usize = 8;
/// What is left of the evidence of a passage that no longer holds, and of one that does not hold yet.
const RETIRED: f64 = 0.8;
const PROPOSED: f64 = 0.9;
/// With this share of the first hit's evidence, another is about as good an answer; with the second, a possible one.
const AS_GOOD: f64 = 0.8;
const POSSIBLE: f64 = 0.5;
/// A decision is a line or two, and so has far fewer of a question's words than the page that it outdates.
const TOUCHING: f64 = 0.3;
/// The [`Voice::kinship`] of records on one subject. Decisions are few, so less will do between two of them.
const KIN: f32 = 0.5;
const KIN_DECISIONS: f32 = 0.33;
/// A decision may be older than a page that has no date, unless it is this recent.
const RECENT_DAYS: i64 = 180;

pub(super) struct Present<'a> {
    index: &'a Index,
    filters: &'a Filters,
    question: Terms,
    /// Read only once a hit turns out to be a record.
    lineage: Lineage,
    read: HashMap<String, Vec<Passage>>,
    /// Best first.
    pub hits: Vec<Hit>,
    /// Pairs of citations that may disagree, the one to go by first.
    pub disputes: Vec<[String; 2]>,
}

impl<'a> Present<'a> {
    pub fn new(index: &'a Index, filters: &'a Filters, question: &str, hits: Vec<Hit>) -> Result<Self, Error> {
        let is_linked = |Hit { passage, .. }: &Hit| {
            is_record(passage) || passage.about.status.is_some() || !passage.about.amended_by.is_empty()
        };
        let lineage = if hits.iter().any(is_linked) { index.lineage()? } else { Lineage::default() };
        Ok(Self {
            index,
            filters,
            question: terms_of(question),
            lineage,
            read: HashMap::new(),
            hits,
            disputes: Vec::new(),
        })
    }

    /// A record's title matches a question best, and answers none. Its decision does.
    pub fn cite_points_for_titles(&mut self) -> Result<(), Error> {
        let mut at = 0;
        while at < self.hits.len().min(LOOKED_AT) {
            let header = self.hits[at].passage.clone();
            if is_header(&header)
                && let Some(gist) = self.gist(record_of(&header))?.filter(|gist| !is_header(gist))
            {
                if self.hits[..at].iter().any(|hit| hit.passage.id == gist.id) {
                    self.hits.remove(at);
                    continue;
                }
                self.put(gist, at);
                self.hits.remove(at + 1);
            }
            at += 1;
        }
        Ok(())
    }

    /// Puts the end of each chain before the records that it has replaced, and lets those sink.
    pub fn follow_links(&mut self, demotes: bool) -> Result<(), Error> {
        let looked_at: Vec<Passage> = self.hits.iter().take(LOOKED_AT).map(|hit| hit.passage.clone()).collect();
        for passage in &looked_at {
            let Some(id) = self.id_of(passage) else { continue };
            let heir = self.lineage.end_of_chain(id).unwrap_or(id);
            let heir = self.lineage.withdrawer(heir).unwrap_or(heir);
            let holds = heir != id && self.lineage.is_current(heir);
            for newer in holds.then_some(heir).into_iter().chain(self.lineage.amenders(id)) {
                let Some((at, said)) = self.place_of(&passage.id).zip(self.best_passage(newer)?) else { continue };
                let own = self.place_of(&said.id).map_or(0.0, |place| self.hits[place].evidence);
                // An amendment goes first where the question is about the part that it changes.
                let goes_first =
                    demotes && (newer == heir || !is_record(passage) || own >= self.hits[at].evidence * AS_GOOD);
                if self.place_of(&said.id).is_none_or(|place| place > at) {
                    self.put_beside(said, at, goes_first);
                }
            }
        }
        for at in (0..self.hits.len()).rev().filter(|_| demotes) {
            match self.hits[at].passage.about.status {
                Some(Status::Proposed) => self.sink(at, PROPOSED),
                Some(status) if status.is_retired() => self.sink(at, RETIRED),
                _ => {}
            }
        }
        Ok(())
    }

    /// Of records on one subject that do not link to each other, puts the later first.
    pub fn prefer_later_records(&mut self) -> Result<(), Error> {
        for _ in 0..LOOKED_AT {
            let Some(first) = self.hits.first().map(|hit| hit.passage.clone()) else { break };
            let voice = Voice::of(&first);
            let citing = self.records_that_mention(&first)?;
            let displacing = citing.iter().find(|other| {
                Voice::of(other).is_later_than(&voice) && Voice::of(other).subject.displaces(&voice.subject)
            });
            let later = self
                .hits
                .iter()
                .find(|hit| Voice::of(&hit.passage).is_later_than(&voice) && self.is_rival(hit, &self.hits[0]));
            let Some(later) =
                later.map(|hit| &hit.passage).or(displacing).filter(|_| voice.is_current_record()).cloned()
            else {
                break;
            };
            self.put(later, 0);
        }
        let Some(first) = self.hits.first() else { return Ok(()) };
        let own = Voice::of(&first.passage);
        if let Some(at) = self.hits.iter().position(|hit| {
            let other = Voice::of(&hit.passage);
            (own.is_later_than(&other) || own.is_as_old_as(&other)) && self.is_rival(first, hit)
        }) {
            self.disputes.push([first.passage.citation.clone(), self.hits[at].passage.citation.clone()]);
            self.hits[1..=at].rotate_right(1);
        }
        Ok(())
    }

    /// Puts a decision before an ordinary page that it outdates.
    pub fn prefer_decisions_to_pages(&mut self) -> Result<(), Error> {
        let Some(page) = self
            .hits
            .first()
            .filter(|hit| !is_record(&hit.passage) && hit.passage.about.kind == Kind::Document)
            .cloned()
        else {
            return Ok(());
        };
        let recent = jiff::Zoned::now().date().saturating_sub(RECENT_DAYS.days()).to_string();
        for hit in self
            .hits
            .iter()
            .take(LOOKED_AT)
            .filter(|hit| hit.evidence >= page.evidence * TOUCHING)
            .cloned()
            .collect::<Vec<_>>()
        {
            let (newer, date) = (Voice::of(&hit.passage), &hit.passage.about.date);
            if !newer.is_current_record() || page.passage.about.date > *date {
                continue;
            }
            let mut names = if newer.is_decision() { newer.subject.displaced.clone() } else { Vec::new() };
            for older in self.id_of(&hit.passage).map(|id| self.lineage.predecessors(id)).unwrap_or_default() {
                let gone = self.gist_of(older)?.map(|older| &Voice::of(&older).subject.core - &newer.subject.core);
                names.extend(gone.filter(|gone| !gone.is_empty()));
            }
            let is_recent = date.as_ref().is_some_and(|date| *date >= recent) && newer.is_decision();
            let is_same_subject = share(&newer.subject.core, &terms_of(&page.passage.text)) >= KIN
                && hit.evidence >= page.evidence * AS_GOOD;
            let is_outdated = is_outdated(&page.passage.text, &names, &newer.subject);
            if is_outdated || is_recent && is_same_subject {
                self.disputes
                    .extend(is_outdated.then(|| [hit.passage.citation.clone(), page.passage.citation.clone()]));
                self.put(hit.passage.clone(), 0);
                break;
            }
        }
        Ok(())
    }

    /// Of what one changelog says on the subject, puts the latest version's word first.
    pub fn prefer_later_releases(&mut self) {
        let release = |hit: &Hit| hit.passage.release.as_deref().map(Release::parse);
        let Some(at) = self.hits.iter().take(LOOKED_AT).position(|hit| hit.passage.release.is_some()) else { return };
        let best = &self.hits[at];
        // A release lists many changes, so the subject is that of its one line that matches best.
        let matched = |hit: &Hit| -> Vec<Terms> {
            hit.passage.text.lines().map(|line| &terms_of(line) & &self.question).collect()
        };
        let Some(subject) = matched(best)
            .into_iter()
            .max_by_key(Terms::len)
            .filter(|subject| subject.len() * 2 >= self.question.len().max(1))
        else {
            return;
        };
        let is_rival = |hit: &&Hit| {
            hit.passage.metadata.source == best.passage.metadata.source
                && hit.evidence >= best.evidence * POSSIBLE
                && release(hit) > release(best)
                && matched(hit).iter().any(|line| line.is_superset(&subject))
        };
        if let Some(latest) = self.hits[at..].iter().filter(is_rival).rev().max_by_key(|hit| release(hit)) {
            self.put(latest.passage.clone(), at);
        }
    }

    /// Whether two hits are current records on one subject, which no link relates.
    fn is_rival(&self, later: &Hit, earlier: &Hit) -> bool {
        let (newer, older) = (Voice::of(&later.passage), Voice::of(&earlier.passage));
        let ids = self.id_of(&earlier.passage).zip(self.id_of(&later.passage));
        let is_linked = ids
            .is_some_and(|(older, newer)| self.lineage.leads_to(older, newer) || self.lineage.leads_to(newer, older));
        if !newer.is_current_record() || !older.is_current_record() || is_linked {
            return false;
        }
        let likeness = later.evidence.min(earlier.evidence) / later.evidence.max(earlier.evidence);
        let kinship = newer.kinship(&older, &self.question);
        newer.is_decision() && newer.subject.displaces(&older.subject)
            || kinship >= KIN && likeness >= POSSIBLE
            || kinship >= KIN_DECISIONS && likeness >= AS_GOOD && newer.is_decision() && older.is_decision()
    }

    /// The points of the current records whose prose links to the file of `passage`.
    fn records_that_mention(&mut self, passage: &Passage) -> Result<Vec<Passage>, Error> {
        let name = passage.metadata.source.rsplit('/').next().unwrap_or_default();
        let shelf = &self.lineage.shelf;
        let mentions =
            |id: &RecordId| id.part.is_none() && shelf.facts(*id).mentions.iter().any(|mention| mention == name);
        let ids: Vec<RecordId> =
            shelf.ids().filter(mentions).filter(|&id| self.lineage.is_current(id)).take(LOOKED_AT).collect();
        ids.into_iter().filter_map(|id| self.gist_of(id).transpose()).collect()
    }

    /// The best hit in a record, or else its point.
    fn best_passage(&mut self, id: RecordId) -> Result<Option<Passage>, Error> {
        let record = (self.lineage.shelf.source(id), id.part);
        match self.hits.iter().find(|hit| record_of(&hit.passage) == record && !is_header(&hit.passage)) {
            Some(hit) => Ok(Some(hit.passage.clone())),
            None => self.gist_of(id),
        }
    }

    fn gist_of(&mut self, id: RecordId) -> Result<Option<Passage>, Error> {
        let source = self.lineage.shelf.source(id).to_owned();
        self.gist((&source, id.part))
    }

    /// The passage that has a record's point, if the filters let it through.
    fn gist(&mut self, (source, part): (&str, Option<usize>)) -> Result<Option<Passage>, Error> {
        if !self.read.contains_key(source) {
            self.read.insert(source.to_owned(), self.index.passages(self.filters, Some(source), 1)?);
        }
        let within = self.read[source]
            .iter()
            .filter(|passage| part.is_none() || passage.facts.part_at(passage.position) == part);
        Ok(gist_among(within).cloned())
    }

    fn id_of(&self, passage: &Passage) -> Option<RecordId> {
        self.lineage.shelf.at(&passage.metadata.source, passage.position)
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.hits.iter().position(|hit| hit.passage.id == id)
    }

    fn put(&mut self, passage: Passage, at: usize) {
        self.put_beside(passage, at, true);
    }

    /// Moves `passage` up to just before or after the hit at `at`, with that hit's evidence.
    fn put_beside(&mut self, passage: Passage, at: usize, is_before: bool) {
        let mut hit = Hit { passage, ..self.hits[at].clone() };
        if !is_before {
            (hit.evidence, hit.score) = (hit.evidence * PROPOSED, hit.score * PROPOSED);
        }
        if let Some(place) = self.place_of(&hit.passage.id).filter(|&place| place > at) {
            self.hits.remove(place);
        }
        self.hits.insert(at + usize::from(!is_before), hit);
    }

    fn sink(&mut self, at: usize, factor: f64) {
        self.hits[at].evidence *= factor;
        self.hits[at].score *= factor;
        let passed = self.hits[at + 1..].iter().take_while(|hit| hit.evidence > self.hits[at].evidence).count();
        self.hits[at..=at + passed].rotate_left(1);
    }
}
