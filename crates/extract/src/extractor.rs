//! Decides which process reads a file, and how long it is waited for.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::worker::{Patience, Pool, Request, Task};
use crate::{Error, Extracted, Facts, Format, Reading, limits, reading};

/// Turns files into text. Any number of threads may share one, and its copies share its workers.
#[derive(Clone, Default)]
pub struct Extractor {
    workers: Option<Arc<Pool>>,
    time_limit: Option<Duration>,
    until: Option<Instant>,
}

impl Extractor {
    /// Reads every format in this process, where only a panic can be survived.
    pub fn in_process() -> Extractor {
        Extractor::default()
    }

    /// Reads PDF, Office, HTML and large text files in child processes, which `program` and `args` must turn over to
    /// [`serve_worker`](crate::serve_worker). One is started when a caller finds none idle, and is kept for later files.
    pub fn isolated(program: PathBuf, args: Vec<String>) -> Extractor {
        Extractor { workers: Some(Arc::new(Pool::new(program, args))), ..Extractor::default() }
    }

    /// Gives child processes this long for a file, in place of a time that grows with its size.
    pub fn with_time_limit(self, limit: Duration) -> Extractor {
        Extractor { time_limit: Some(limit), ..self }
    }

    /// A copy that waits for no child process past `deadline`, and gives [`Error::Interrupted`] instead.
    pub fn until(&self, deadline: Instant) -> Extractor {
        Extractor { until: Some(deadline), ..self.clone() }
    }

    /// The chunks and facts of the file that is called `source`.
    pub fn read(&self, source: &str, format: Format, bytes: &[u8]) -> Result<Reading, Error> {
        let mut reading = self.run(Task::Divide, format, bytes, || reading::divide(format, bytes))?;
        reading.facts = Facts::derive(source, &mut reading.chunks);
        reading.pipeline = self.pipeline(format);
        Ok(reading)
    }

    /// The version of what [`Extractor::read`] makes of this format. A file that was indexed with a lower one, or that
    /// failed under a lower one, is read again.
    pub fn pipeline(&self, format: Format) -> u32 {
        match format {
            Format::Markdown | Format::Text | Format::AsciiDoc => 1,
            Format::Html | Format::Pdf | Format::Docx | Format::Pptx | Format::Xlsx => 1,
        }
    }

    /// The text of a file, which has at least one block.
    pub fn extract(&self, format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
        self.run(Task::Extract, format, bytes, || reading::extract(format, bytes))
    }

    /// Has a worker do `task`, or does the same `here` if the file needs none.
    fn run<T: DeserializeOwned>(
        &self,
        task: Task,
        format: Format,
        bytes: &[u8],
        here: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        format.check_size(bytes.len() as u64)?;
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        match &self.workers {
            Some(workers) if format.needs_worker(bytes.len() as u64) => {
                let limit = self.time_limit.unwrap_or(limits::time_limit(bytes.len()));
                workers.ask(&Request { format, task }, bytes, Patience { limit, until: self.until })
            }
            _ => here(),
        }
    }
}
