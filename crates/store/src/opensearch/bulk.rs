//! Bulk writes. The cluster answers 200 whatever became of the items, so each is looked at.

use super::action::Action;
use super::client::{Attempt, Client, retry};
use super::indexes::CollectionIndex;

/// Half of the smallest limit among hosted clusters.
const MAX_REQUEST_BYTES: usize = 5 << 20;

impl Client {
    /// Returns for each action whether its condition held. Any other refusal of any item is an error.
    pub(super) fn bulk(&self, target: &CollectionIndex, actions: &[Action]) -> Attempt<Vec<bool>> {
        // Without `require_alias` a write to a collection that was just dropped would create a stray index.
        let path =
            format!("{}/_bulk?require_alias=true&filter_path=items.*.status,items.*.error", target.write_alias());
        let mut applied = vec![None; actions.len()];
        let mut limit = MAX_REQUEST_BYTES;
        while let Some(first) = applied.iter().position(Option::is_none) {
            let mut bytes = 0;
            let fits = |&at: &usize| {
                bytes += actions[at].0.len();
                at == first || bytes <= limit
            };
            let group: Vec<_> = (first..actions.len()).filter(|&at| applied[at].is_none()).take_while(fits).collect();
            match retry(|| self.send_unanswered(&path, actions, &group, &mut applied)) {
                Err(fault) if fault.status == 413 && group.len() > 1 => limit = bytes.min(limit) / 2,
                outcome => outcome?,
            }
        }
        Ok(applied.into_iter().flatten().collect())
    }

    fn send_unanswered(
        &self,
        path: &str,
        actions: &[Action],
        group: &[usize],
        applied: &mut [Option<bool>],
    ) -> Attempt<()> {
        let sent: Vec<_> = group.iter().copied().filter(|&at| applied[at].is_none()).collect();
        let reply = self.post_lines(path, &sent.iter().map(|&at| actions[at].0.as_str()).collect::<String>())?;
        let items = reply["items"].as_array().filter(|items| items.len() == sent.len());
        let mut faults = Vec::new();
        for (at, item) in sent.into_iter().zip(items.ok_or_else(|| self.nonsense("items of a write are missing"))?) {
            let item = item.as_object().and_then(|verbs| verbs.values().next()).unwrap_or(item);
            match item["status"].as_u64().unwrap_or(0) as u16 {
                200..300 | 404 if item["error"].is_null() => applied[at] = Some(true),
                409 => applied[at] = Some(false),
                status => faults.push(self.refusal(status, &item["error"])),
            }
        }
        faults.into_iter().min_by_key(|fault| fault.tries).map_or(Ok(()), Err)
    }
}
