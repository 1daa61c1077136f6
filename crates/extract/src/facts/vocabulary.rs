//! The words with which records name their fields, states and links. All are in lower case.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::model::Relation;
use crate::Status;

/// What a phrase in a status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// `None` is a state that is none of ours, such as "on hold".
    State(Option<Status>),
    /// The records that it names follow.
    Link(Relation),
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Status,
    /// With its rank: where there are several, the lowest counts.
    Date(u8),
    Title,
    Link(Relation),
    /// A section of fields or links.
    Fields,
    Other,
}

const PHRASES: [(Meaning, &str); 12] = [
    (
        Meaning::State(Some(Status::Accepted)),
        "accepted, approved, adopted, final, implemented, active, decided, agreed, ratified, in effect, in force, \
         accepté, acceptée, approuvé, approuvée, adopté, adoptée, akzeptiert, angenommen, beschlossen, genehmigt, \
         aceptado, aceptada, aprobado, aprobada, aceito, aceita, aprovado, aprovada, accettato, accettata, \
         geaccepteerd, принято, принят, 已接受, 已采纳, 已通过, 已批准, 接受, 采纳, 承認済み, 承認, 採用, 승인됨, 승인",
    ),
    (
        Meaning::State(Some(Status::Proposed)),
        "proposed, proposal, draft, provisional, pending, in review, under review, under discussion, in discussion, \
         proposé, proposée, brouillon, vorgeschlagen, entwurf, propuesto, propuesta, borrador, proposto, proposta, \
         rascunho, voorgesteld, предложено, черновик, 已提议, 提议, 提案中, 提案, 草案, 草稿, 제안됨",
    ),
    (
        Meaning::State(Some(Status::Rejected)),
        "rejected, declined, not accepted, rejeté, rejetée, refusé, refusée, abgelehnt, verworfen, rechazado, \
         rechazada, rejeitado, rejeitada, rifiutato, afgewezen, отклонено, 已拒绝, 已否决, 拒绝, 却下, 거부됨",
    ),
    (
        Meaning::State(Some(Status::Deprecated)),
        "deprecated, obsolete, outdated, retired, obsolète, déprécié, dépréciée, veraltet, obsoleto, obsoleta, \
         deprecado, depreciado, deprecato, verouderd, устарело, 已废弃, 已弃用, 废弃, 弃用, 非推奨, 廃止, 폐기됨",
    ),
    (
        Meaning::State(Some(Status::Superseded)),
        "superseded, superceded, superseeded, replaced, obsoleted, remplacé, remplacée, abgelöst, ersetzt, \
         reemplazado, reemplazada, sustituido, sustituida, substituído, substituída, sostituito, vervangen, \
         заменено, 已取代, 已替代, 已被取代, 已被替代, 被取代, 置き換え済み, 置換済み, 대체됨",
    ),
    (
        Meaning::State(Some(Status::Withdrawn)),
        "withdrawn, retracted, revoked, abandoned, cancelled, canceled, retiré, retirée, zurückgezogen, retirado, \
         retirada, ingetrokken, отозвано, 已撤回, 撤回, 取り下げ",
    ),
    (Meaning::State(None), "on hold, deferred, postponed, paused, dormant, stagnant, unknown, undecided"),
    (
        Meaning::Link(Relation::SupersededBy),
        "superseded by, superceded by, superseeded by, superseded with, replaced by, replaced with, obsoleted by, \
         supersededby, replacedby, successor, in favour of, in favor of, remplacé par, remplacée par, \
         abgelöst durch, abgelöst von, ersetzt durch, reemplazado por, reemplazada por, sustituido por, \
         sustituida por, substituído por, substituída por, sostituito da, vervangen door, 已被, 被",
    ),
    (
        Meaning::Link(Relation::Supersedes),
        "supersedes, supercedes, superseeds, supersede, supersede of, superseding, replaces, obsoletes, remplace, \
         löst ab, reemplaza, reemplaza a, sustituye a, substitui, sostituisce, vervangt, заменяет, 取代, 替代",
    ),
    (
        Meaning::Link(Relation::AmendedBy),
        "amended by, amendedby, updated by, refined by, extended by, clarified by, modified by, modifié par, \
         amendé par, ergänzt durch, geändert durch, modificado por, enmendado por",
    ),
    (Meaning::Link(Relation::Amends), "amends, updates, refines, clarifies, modifies, modifie, ergänzt, modifica"),
    (Meaning::Link(Relation::Withdraws), "withdraws, retracts"),
];

const KEYS: [(Key, &str); 6] = [
    (
        Key::Status,
        "status, state, adr status, decision status, current status, document status, rfc status, status history, \
         statut, état, estado, stato, статус, 状态, 狀態, 状態, ステータス, 상태",
    ),
    (Key::Date(0), "date, decision date, date decided, decided on, datum, fecha, data, дата, 日期, 日付, 날짜"),
    (
        Key::Date(1),
        "created, created at, created on, creation date, date created, start date, published, published at, \
         publish date, pubdate, released, release date, revdate, erstellt",
    ),
    (Key::Date(2), "updated, updated at, last updated, last modified, lastmod, modified"),
    (Key::Title, "title, titre, titel, título, 标题"),
    (Key::Fields, "metadata, meta, header, document control, links, related decisions, relationships"),
];

/// They turn a replacement into an amendment.
pub(super) const PARTLY: [&str; 8] =
    ["partially", "partly", "partial", "part", "partiellement", "teilweise", "parcialmente", "部"];
/// What may stand before a phrase: "This record has now been superseded by".
pub(super) const LEAD_IN: [&str; 19] = [
    "this", "adr", "rfc", "record", "decision", "document", "proposal", "page", "is", "was", "has", "been", "now",
    "and", "but", "then", "later", "fully", "in",
];
/// What may follow a state. After any other word it is an adjective: "draft schema".
pub(super) const AFTER_STATE: [&str; 22] = [
    "by", "on", "in", "at", "as", "since", "for", "with", "and", "but", "after", "because", "due", "am", "seit", "le",
    "el", "em", "par", "por", "durch", "于",
];
/// Where a name would stand, these say that there is none.
pub(super) const NOTHING: [&str; 9] = ["n", "na", "none", "nothing", "nil", "null", "tbd", "xxx", "xxxx"];

/// What the field called `name` holds.
pub(super) fn key_named(name: &str) -> Key {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let name = words.join(" ");
    static NAMED: LazyLock<HashMap<&str, Key>> = LazyLock::new(|| by_phrase(&KEYS));
    if let Some(key) = NAMED.get(&*name) {
        return *key;
    }
    match meaning_of(&name) {
        Some(Meaning::Link(relation)) => Key::Link(relation),
        _ if name == "partially superseded by" => Key::Link(Relation::AmendedBy),
        _ if name == "partially supersedes" => Key::Link(Relation::Amends),
        _ => Key::Other,
    }
}

pub(super) fn meaning_of(phrase: &str) -> Option<Meaning> {
    static MEANINGS: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| by_phrase(&PHRASES));
    MEANINGS.get(phrase).copied()
}

fn by_phrase<T: Copy>(table: &[(T, &'static str)]) -> HashMap<&'static str, T> {
    table.iter().flat_map(|&(value, phrases)| phrases.split(", ").map(move |phrase| (phrase, value))).collect()
}
