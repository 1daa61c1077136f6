//! Reads standard input, which an agent may never close.

use std::io::{self, Read};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::IgnoredAny;

const MAX_BYTES: usize = 16 << 20;
/// A bare prompt has no end mark, so one that is left open ends with this much silence.
const PAUSE: Duration = Duration::from_millis(250);

/// What has come by `deadline`. JSON is complete at its closing brace. Input past the limit is refused.
pub(super) fn read(is_json: bool, deadline: Instant) -> Option<String> {
    let (sender, pieces) = mpsc::sync_channel(16);
    thread::Builder::new().spawn(move || pass_on_stdin(&sender)).ok()?;

    let mut bytes = Vec::new();
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let patience = if is_json || bytes.is_empty() { left } else { left.min(PAUSE) };
        let Ok(piece) = pieces.recv_timeout(patience) else { break };
        bytes.extend_from_slice(&piece);
        if bytes.len() > MAX_BYTES {
            return None;
        }
        if is_json && piece.trim_ascii_end().ends_with(b"}") && is_complete(&bytes) {
            break;
        }
    }
    // A pasted log may hold bytes of any kind, and its words still count.
    Some(docent_extract::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(without_bom(&bytes))).into_owned())
}

fn pass_on_stdin(sender: &SyncSender<Vec<u8>>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match io::stdin().read(&mut buffer) {
            Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            _ => break,
        }
    }
}

fn is_complete(bytes: &[u8]) -> bool {
    !serde_json::from_slice::<IgnoredAny>(without_bom(bytes)).is_err_and(|error| error.is_eof())
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
