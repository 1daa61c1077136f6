//! Model downloads that go wrong, from a hub on loopback that serves the default model.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io, thread};

use crate::common::{DEFAULT_MODEL, Project, RERANKER};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "model.safetensors";
const FETCH: [&str; 3] = ["models", "fetch", DEFAULT_MODEL];

#[derive(Clone, Copy)]
enum Fault {
    /// Sends this share of the file, says so, and waits for the client to go.
    Stall(f64),
    /// Hangs up after half of the file.
    Cut,
    /// Answers as a proxy that wants a login.
    Page,
}

struct Hub {
    /// What befalls the next download of a file.
    fault: Arc<Mutex<Option<(&'static str, Fault)>>>,
    stalls: Receiver<()>,
    project: Project,
}

impl Hub {
    fn start() -> Self {
        let model = PathBuf::from(Project::with_model().json(&FETCH)["path"].as_str().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let project = Project::new().with_handbook().with_env("HF_HUB_OFFLINE", "0").with_env("HF_ENDPOINT", url);
        let cache = project.home.join("cache");
        let (stalled, stalls) = mpsc::channel();
        let hub = Self { fault: Arc::default(), stalls, project: project.with_env("XDG_CACHE_HOME", cache) };
        let fault = hub.fault.clone();
        thread::spawn(move || {
            // A client that was killed breaks its connection.
            listener.incoming().flatten().for_each(|stream| drop(answer(&stream, &model, &fault, &stalled)));
        });
        hub
    }

    fn start_afresh_with(&self, file: &'static str, fault: Fault) {
        let _ = fs::remove_dir_all(self.project.home.join("cache"));
        *self.fault.lock().unwrap() = Some((file, fault));
    }

    /// The size of each cached file. A blob's name is the hash of its content.
    fn cached(&self) -> BTreeMap<PathBuf, u64> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.project.home.join("cache")]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match path.metadata().unwrap() {
                    metadata if metadata.is_dir() => folders.push(path),
                    metadata => drop(files.insert(path, metadata.len())),
                }
            }
        }
        files
    }

    fn has_model(&self) -> bool {
        self.project.json(&["models", "list"])["models"][0]["name"] == DEFAULT_MODEL
    }

    fn assert_model_works(&self) {
        self.project.json(&["ingest", "docs", "--mode", "vector"]);
        assert_eq!(self.project.found(&["annual holiday allowance", "--mode", "vector"])[0], "docs/leave.txt");
    }
}

fn answer(
    mut stream: &TcpStream,
    model: &Path,
    fault: &Mutex<Option<(&str, Fault)>>,
    stalled: &Sender<()>,
) -> io::Result<()> {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let words: Vec<_> = head.first().map_or(Vec::new(), |line| line.split(' ').collect());
    let [method, path, _] = words[..] else { return Ok(()) };
    // The path is /OWNER/NAME/resolve/REVISION/FILE.
    let name = path.splitn(6, '/').last().unwrap();
    let Ok(file) = fs::File::open(model.join(name)) else {
        return write!(stream, "HTTP/1.1 404 X\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
    };
    let fault = fault.lock().unwrap().take_if(|(spoilt, _)| method == "GET" && *spoilt == name).map(|(_, fault)| fault);
    let (size, opening) = (file.metadata()?.len(), "HTTP/1.1 200 X\r\nconnection: close\r\n");
    let sent = match fault {
        Some(Fault::Page) => return write!(stream, "{opening}\r\n<html><body>Please log in</body></html>"),
        Some(Fault::Stall(share)) => (size as f64 * share) as u64,
        Some(Fault::Cut) => size / 2,
        None if method == "HEAD" => 0,
        None => size,
    };
    write!(stream, "{opening}x-repo-commit: {COMMIT}\r\ncontent-length: {size}\r\n\r\n")?;
    io::copy(&mut file.take(sent), &mut stream)?;
    if let Some(Fault::Stall(_)) = fault {
        stalled.send(()).unwrap();
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}

#[test]
fn a_killed_download_is_finished_by_the_next() {
    let hub = Hub::start();
    hub.project.json(&FETCH);
    let clean = hub.cached();
    let kill = |file, share, is_due: &dyn Fn() -> bool| {
        hub.start_afresh_with(file, Fault::Stall(share));
        let mut child = hub.project.command(&FETCH).spawn().unwrap();
        hub.stalls.recv_timeout(Duration::from_secs(300)).expect("the file was never asked for");
        while !is_due() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    };
    let finish = || {
        hub.project.json(&FETCH);
        assert_eq!(hub.cached(), clean);
        hub.assert_model_works();
    };
    for (file, share) in [("config.json", 0.5), ("tokenizer.json", 0.5), (WEIGHTS, 0.0), (WEIGHTS, 0.6)] {
        kill(file, share, &|| true);
        assert!(!hub.has_model(), "{file}");
        finish();
    }
    // The last step puts the weights into the form that Docent runs, in its own cache.
    kill(WEIGHTS, 1.0, &|| hub.project.home.join("cache/docent").exists());
    finish();
}

#[test]
fn a_login_page_or_a_cut_download_is_refused_and_the_next_try_works() {
    let hub = Hub::start();
    for (file, fault) in [("config.json", Fault::Page), (WEIGHTS, Fault::Page), (WEIGHTS, Fault::Cut)] {
        hub.start_afresh_with(file, fault);
        hub.project.run(&FETCH).fails(40, file);
        assert!(!hub.has_model(), "{file}");
    }
    hub.project.json(&FETCH);
    hub.assert_model_works();
}

#[test]
fn a_plain_fetch_wants_both_models_and_can_do_without_the_second() {
    let run = Project::with_model().run(&["models", "fetch"]);
    assert!(run.code == 0 && run.stderr.contains(RERANKER), "{run:?}");
    let run = Project::new().with_models(&[RERANKER, DEFAULT_MODEL]).run(&["models", "fetch"]);
    assert_eq!((run.code, &*run.stderr), (0, ""));
}
