//! How many slips of the fingers lie between two words: a letter missing, added, changed, or swapped with the next.

/// The longest word that is compared.
pub(super) const MAX_LETTERS: usize = 40;

/// The distances from each beginning of a typed word to the letters that were read so far.
#[derive(Clone, Copy)]
pub(crate) struct Distance<'a> {
    typed: &'a [char],
    row: [u8; MAX_LETTERS + 1],
    earlier_row: [u8; MAX_LETTERS + 1],
    last_letter: Option<char>,
}

impl<'a> Distance<'a> {
    pub fn new(typed: &'a [char]) -> Self {
        let row = std::array::from_fn(|letters| letters as u8);
        Self { typed: &typed[..typed.len().min(MAX_LETTERS)], row, earlier_row: row, last_letter: None }
    }

    pub fn between(typed: &str, other: &str) -> u8 {
        let typed: Vec<char> = typed.chars().collect();
        other.chars().fold(Distance::new(&typed), |distance, letter| distance.after(letter)).edits()
    }

    pub fn after(&self, letter: char) -> Self {
        let mut row = self.row.map(|edits| edits.saturating_add(1));
        for (at, &typed) in self.typed.iter().enumerate() {
            let changed = self.row[at].saturating_add(u8::from(typed != letter));
            row[at + 1] = row[at + 1].min(changed).min(row[at].saturating_add(1));
            if at > 0 && self.last_letter == Some(typed) && self.typed[at - 1] == letter {
                row[at + 1] = row[at + 1].min(self.earlier_row[at - 1].saturating_add(1));
            }
        }
        Self { typed: self.typed, row, earlier_row: self.row, last_letter: Some(letter) }
    }

    pub fn edits(&self) -> u8 {
        self.row[self.typed.len()]
    }

    /// No more letters can bring [`Distance::edits`] below this.
    pub fn least_edits(&self) -> u8 {
        self.row[..=self.typed.len()].iter().copied().min().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slip_counts_once() {
        for (other, edits) in
            [("grafana", 0), ("grafna", 1), ("grafanaa", 1), ("grafäna", 1), ("garfana", 1), ("garfna", 2)]
        {
            assert_eq!((Distance::between("grafana", other), Distance::between(other, "grafana")), (edits, edits));
        }
    }
}
