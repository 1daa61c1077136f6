//! The parent's side.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{read_frame, write_frame};
use crate::{Error, Extracted, Format, limits};

/// How much of a worker's last words is kept to tell why it ended.
const STDERR_BYTES: u64 = 4096;

pub(crate) struct Pool {
    program: PathBuf,
    args: Vec<String>,
    pub deadline: Option<Duration>,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    pub fn new(program: PathBuf, args: Vec<String>) -> Pool {
        Pool { program, args, deadline: None, idle: Mutex::default() }
    }

    pub fn extract(&self, format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
        let mut worker = self.take().map_err(|error| Error::NoWorker { cause: error.to_string() })?;
        let result = worker.extract(format, bytes, self.deadline.unwrap_or(limits::deadline(bytes.len())));
        if !matches!(result, Err(Error::Crashed { .. } | Error::TimedOut { .. } | Error::OutOfMemory)) {
            self.idle().push(worker);
        }
        result
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> io::Result<Worker> {
        // One that died while idle must not cost the next file.
        while let Some(mut worker) = self.idle().pop() {
            if matches!(worker.process.try_wait(), Ok(None)) {
                return Ok(worker);
            }
        }
        Worker::start(Command::new(&self.program).args(&self.args))
    }
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: ChildStdout,
    stderr: Option<JoinHandle<Vec<u8>>>,
}

impl Worker {
    fn start(command: &mut Command) -> io::Result<Worker> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let (Some(requests), Some(replies), Some(mut stderr)) = pipes else {
            unreachable!("all three streams were piped")
        };
        let mut worker = Worker { process, requests, replies, stderr: None };
        worker.stderr = Some(thread::Builder::new().spawn(move || {
            let mut kept = Vec::new();
            _ = stderr.by_ref().take(STDERR_BYTES).read_to_end(&mut kept);
            _ = io::copy(&mut stderr, &mut io::sink());
            kept
        })?);
        Ok(worker)
    }

    fn extract(&mut self, format: Format, bytes: &[u8], deadline: Duration) -> Result<Extracted, Error> {
        let Worker { process, requests, replies, .. } = self;
        let (sender, receiver) = mpsc::channel();
        // Pipes have no timeout, so another thread uses them; killing the child releases it.
        let reply = thread::scope(|scope| {
            scope.spawn(move || _ = sender.send(exchange(requests, replies, format, bytes)));
            receiver.recv_timeout(deadline).inspect_err(|_| _ = process.kill())
        });
        match reply {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(self.cause_of_death(format)),
            Err(_) => Err(Error::TimedOut { seconds: deadline.as_secs() }),
        }
    }

    fn cause_of_death(&mut self, format: Format) -> Error {
        _ = self.process.kill();
        let cause = self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let stderr = self.stderr.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        if String::from_utf8_lossy(&stderr).contains("memory allocation of") {
            return Error::OutOfMemory;
        }
        Error::Crashed { format, cause }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn exchange(
    requests: &mut ChildStdin,
    replies: &mut ChildStdout,
    format: Format,
    bytes: &[u8],
) -> io::Result<Result<Extracted, Error>> {
    write_frame(requests, &serde_json::to_vec(&format)?)?;
    write_frame(requests, bytes)?;
    Ok(serde_json::from_slice(&read_frame(replies)?)?)
}
