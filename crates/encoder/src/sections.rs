//! Arrays of numbers in one file, each on a 64-byte boundary, so that they are used where they are mapped.

use std::io::{self, Write};

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

/// A file written in whole, aligned blocks of this size can be mapped with a few page faults in place of hundreds.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A section's first byte, and the byte after its last.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Section(pub usize, usize);

impl Section {
    pub fn of<T: Pod>(self, file: &[u8]) -> &[T] {
        bytemuck::cast_slice(&file[self.0..self.1])
    }
}

/// Appends sections to a file in the making. A failure to write is kept for the end.
pub(crate) struct SectionWriter<'a> {
    sink: &'a mut dyn Write,
    position: usize,
    outcome: io::Result<()>,
}

impl<'a> SectionWriter<'a> {
    pub fn new(sink: &'a mut dyn Write) -> Self {
        Self { sink, position: 0, outcome: Ok(()) }
    }

    /// Ends the file with `footer`, right after the last section.
    pub fn finish(mut self, footer: &[u8]) -> io::Result<()> {
        self.put(footer);
        self.outcome.and_then(|()| self.sink.flush())
    }

    pub fn section<T: Pod>(&mut self, values: &[T]) -> Section {
        self.put(&[0; 64][..self.position.wrapping_neg() % 64]);
        let start = self.position;
        self.put(bytemuck::cast_slice(values));
        Section(start, self.position)
    }

    fn put(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(HUGE_PAGE - self.position % HUGE_PAGE));
            if self.outcome.is_ok() {
                self.outcome = self.sink.write_all(part);
            }
            self.position += part.len();
        }
    }
}
