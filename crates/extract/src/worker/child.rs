//! The worker's side.

use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::protocol::{Request, Task, read_frame, write_frame};
use crate::limits::time_limit;
use crate::reading;

const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// Answers requests until `input` ends. This takes over the process: it caps its memory, and exits it if the parent
/// goes away in the middle of a file.
pub fn serve_worker(mut input: impl Read, mut output: impl Write) -> io::Result<()> {
    cap_memory();
    let parent = parent_id();
    loop {
        let Request { format, task } = match read_frame(&mut input) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            frame => serde_json::from_slice(&frame?)?,
        };
        let bytes = read_frame(&mut input)?;
        let (working, finished) = mpsc::channel::<()>();
        let patience = 2 * time_limit(bytes.len());
        std::thread::Builder::new().spawn(move || watch(parent, patience, &finished))?;
        let reply = match task {
            Task::Extract => serde_json::to_vec(&reading::extract(format, &bytes)),
            Task::Divide => serde_json::to_vec(&reading::divide(format, &bytes)),
            Task::DivideScanned { pages } => serde_json::to_vec(&reading::divide_scanned(&bytes, &pages)),
            Task::ListScans => serde_json::to_vec(&reading::list_scans(&bytes)),
            Task::Recognise { page, languages } => serde_json::to_vec(&reading::recognise(&bytes, page, &languages)),
        };
        drop((working, bytes));
        write_frame(&mut output, &reply?)?;
    }
}

/// A busy worker does not see its input close. Where it cannot tell that its parent has changed, outliving the
/// parent's deadline says the same.
fn watch(parent: Option<u32>, patience: Duration, finished: &Receiver<()>) {
    let started = Instant::now();
    while finished.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if parent_id() != parent || started.elapsed() > patience {
            std::process::exit(1);
        }
    }
}

fn parent_id() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

/// Linux enforces the cap; other systems may not. If a limit cannot be set, a stricter one is already in force.
fn cap_memory() {
    #[cfg(unix)]
    {
        use rlimit::Resource;
        let inherited = Resource::DATA.get().map_or(u64::MAX, |(soft, _)| soft);
        let cap = inherited.min(crate::limits::WORKER_MEMORY_BYTES);
        _ = Resource::DATA.set(cap, cap);
        // An abort is an expected way to end, and must not leave a core file in the user's project.
        _ = Resource::CORE.set(0, 0);
    }
}
