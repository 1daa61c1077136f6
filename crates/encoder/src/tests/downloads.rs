//! Fetching from a hub on loopback, which keeps its large files on a second server as the real one does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::message;
use super::server::{Server, response};
use super::tiny::Tiny;
use crate::{Error, Models};

const NAME: &str = "owner/tiny";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const TOKEN: &str = "hf_sesame";
const PAGE: &[u8] = b"<html><body>Please log in</body></html>";

/// A file whose next response is spoilt, and how.
type Fault = Arc<Mutex<Option<(&'static str, fn(Vec<u8>) -> Vec<u8>)>>>;

struct World {
    tiny: Arc<Tiny>,
    hub: Server,
    storage: Server,
    fault: Fault,
    home: TempDir,
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn spoil(fault: &Fault, file: &str, response: Vec<u8>) -> Vec<u8> {
    match fault.lock().unwrap().take_if(|(spoilt, _)| *spoilt == file) {
        Some((_, change)) => change(response),
        None => response,
    }
}

impl World {
    fn new() -> World {
        let (tiny, fault) = (Arc::new(Tiny::new()), Fault::default());
        tiny.write("1_Pooling/config.json", serde_json::json!({}));
        let (weights, faults) = (fs::read(tiny.path("model.safetensors")).unwrap(), fault.clone());
        let storage = Server::start(move |_| spoil(&faults, "model.safetensors", response(200, &[], &weights)));
        let (files, faults, location) = (tiny.clone(), fault.clone(), format!("{}/stored", storage.url));
        let hub = Server::start(move |request| {
            let file = request.path.splitn(6, '/').last().unwrap();
            let Ok(bytes) = fs::read(files.path(file)) else {
                return response(404, &[("x-error-code", "EntryNotFound"), ("x-repo-commit", COMMIT)], b"");
            };
            // What `git hash-object` prints for `{}`.
            let tag =
                if bytes == b"{}" { "9e26dfeeb6e641a33dae4961196235bdb965b21b".to_owned() } else { sha256(&bytes) };
            let (tag, commit) = (format!("\"{tag}\""), ("x-repo-commit", COMMIT));
            match (file, request.method.as_str()) {
                ("model.safetensors", _) => {
                    response(302, &[commit, ("x-linked-etag", &tag), ("location", &location)], b"")
                }
                (_, "HEAD") => {
                    let whole = response(200, &[commit, ("etag", &tag)], &bytes);
                    spoil(&faults, &format!("HEAD {file}"), whole.strip_suffix(&bytes[..]).unwrap().to_vec())
                }
                _ => spoil(&faults, file, response(200, &[], &bytes)),
            }
        });
        World { tiny, hub, storage, fault, home: TempDir::new().unwrap() }
    }

    fn models_with(&self, more: &[(&str, &str)]) -> Models {
        let usual =
            [("HF_HOME", self.home.path().to_str().unwrap()), ("HF_ENDPOINT", &self.hub.url), ("HF_TOKEN", TOKEN)];
        let variable =
            |name: &str| more.iter().chain(&usual).find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
        Models::from_variables(&self.home.path().join("ours"), &variable)
    }

    fn models(&self) -> Models {
        self.models_with(&[])
    }

    fn fetch(&self) -> Result<PathBuf, Error> {
        self.models().fetch(NAME, &|_, _, _| {})
    }

    fn repository(&self) -> PathBuf {
        self.home.path().join("hub/models--owner--tiny")
    }

    fn assert_usable(&self) {
        assert!(self.models().is_prepared(NAME));
        assert_eq!(self.models().embedder(NAME).unwrap().embed_query("the fox").unwrap(), self.tiny.embed("the fox"));
    }
}

#[test]
fn a_model_lands_in_the_layout_of_the_python_client() {
    let (world, last) = (World::new(), Mutex::new(None));
    let folder =
        world.models().fetch(NAME, &|file, done, total| *last.lock().unwrap() = Some((file.to_owned(), done, total)));
    world.assert_usable();

    let (repository, weights) = (world.repository(), fs::read(world.tiny.path("model.safetensors")).unwrap());
    let size = weights.len() as u64;
    assert_eq!(last.into_inner().unwrap(), Some(("model.safetensors".to_owned(), size, Some(size))));
    assert_eq!(folder.unwrap(), repository.join("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(repository.join("refs/main")).unwrap(), COMMIT);
    assert!(repository.join(".no_exist").join(COMMIT).join("modules.json").is_file());
    #[cfg(unix)]
    for (file, target) in [
        ("model.safetensors", format!("../../blobs/{}", sha256(&weights))),
        ("1_Pooling/config.json", "../../../blobs/9e26dfeeb6e641a33dae4961196235bdb965b21b".to_owned()),
    ] {
        assert_eq!(fs::read_link(repository.join("snapshots").join(COMMIT).join(file)).unwrap(), PathBuf::from(target));
    }
    assert_eq!(world.models().list().iter().map(|model| &model.name).collect::<Vec<_>>(), [NAME]);

    let asked = world.hub.requests().len();
    world.fetch().unwrap();
    assert_eq!(world.hub.requests().len(), asked, "a whole model needs no network");
}

#[test]
fn the_token_goes_to_the_hub_alone_and_is_never_shown() {
    let world = World::new();
    *world.fault.lock().unwrap() = Some(("config.json", |_| response(401, &[], TOKEN.as_bytes())));
    let refusal = message(world.fetch());
    assert!(refusal.contains("401") && !refusal.contains(TOKEN), "{refusal}");
    let malformed = message(world.models_with(&[("HF_TOKEN", "hf_sesame\nx")]).fetch(NAME, &|_, _, _| {}));
    assert!(!malformed.contains(TOKEN), "{malformed}");

    world.fetch().unwrap();
    assert!(world.hub.requests().iter().all(|request| request.headers["authorization"] == format!("Bearer {TOKEN}")));
    assert!(!world.storage.requests()[0].headers.contains_key("authorization"));
}

#[test]
fn a_bad_download_is_refused_and_the_next_try_works() {
    let faults: [fn(Vec<u8>) -> Vec<u8>; 6] = [
        |_| response(200, &[("content-type", "text/html; charset=utf-8")], PAGE),
        |_| response(200, &[], PAGE),
        |_| response(503, &[], b""),
        |whole| whole[..whole.len() - 9].to_vec(),
        // Cut short with no length stated; then whole and well-formed, but with one byte changed.
        |whole| [b"HTTP/1.0 200 OK\r\n\r\n", &whole[whole.len() - 9..]].concat(),
        |mut whole| {
            *whole.iter_mut().rfind(|byte| byte.is_ascii_lowercase()).unwrap() ^= 0x20;
            whole
        },
    ];
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        for fault in faults {
            let world = World::new();
            *world.fault.lock().unwrap() = Some((file, fault));
            let refusal = message(world.fetch());
            assert!(refusal.contains(&format!("cannot download {file}")), "{refusal}");
            assert!(!world.models().is_present(NAME));
            for blob in fs::read_dir(world.repository().join("blobs")).into_iter().flatten() {
                assert!(blob.unwrap().path().extension().is_none(), "a partial file was left");
            }
            world.fetch().unwrap();
            world.assert_usable();
        }
    }
}

#[test]
fn a_proxy_that_answers_everything_with_a_page_is_refused() {
    for headers in [&[("content-type", "text/html")][..], &[], &[("x-repo-commit", COMMIT)]] {
        let (world, proxy) = (World::new(), Server::start(|_| response(200, headers, PAGE)));
        let refusal = message(world.models_with(&[("HF_ENDPOINT", &proxy.url)]).fetch(NAME, &|_, _, _| {}));
        assert!(refusal.contains("cannot download config.json"), "{refusal}");
        world.fetch().unwrap();
        world.assert_usable();
    }
}

#[test]
fn at_no_moment_of_a_download_does_the_model_look_whole() {
    let world = World::new();
    let partial = world.repository().join("blobs/docent.incomplete");
    let watch = |file: &str, done: u64, _| {
        assert!(!world.models().is_present(NAME) && world.models().list().is_empty());
        if file == "model.safetensors" && done > 0 {
            std::panic::resume_unwind(Box::new(fs::read(&partial).unwrap()));
        }
    };
    let stopped = catch_unwind(AssertUnwindSafe(|| world.models().fetch(NAME, &watch))).unwrap_err();
    // Unwinding tidies up, which a kill would not: put back what was on disk at that moment.
    fs::write(&partial, *stopped.downcast::<Vec<u8>>().unwrap()).unwrap();
    assert!(!world.models().is_present(NAME));
    world.fetch().unwrap();
    world.assert_usable();
    assert!(!partial.exists());
}

#[test]
fn fetches_at_once_download_the_weights_once() {
    let world = World::new();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| world.fetch().unwrap());
        }
    });
    world.assert_usable();
    assert_eq!(world.storage.requests().len(), 1);
}

#[test]
fn a_deleted_blob_is_fetched_again() {
    let world = World::new();
    fs::remove_file(world.fetch().unwrap().join("tokenizer.json").canonicalize().unwrap()).unwrap();
    assert!(!world.models().is_present(NAME));
    world.fetch().unwrap();
    world.assert_usable();
}

#[test]
fn offline_mode_asks_nothing() {
    let world = World::new();
    let offline = || world.models_with(&[("HF_HUB_OFFLINE", "1")]).fetch(NAME, &|_, _, _| {});
    assert!(message(offline()).contains("HF_HUB_OFFLINE") && world.hub.requests().is_empty());
    assert_eq!(world.fetch().unwrap(), offline().unwrap());
}

#[test]
fn another_architecture_is_refused_before_its_weights_are_fetched() {
    let world = World::new();
    world.tiny.change("config.json", |config| config["model_type"] = "mpnet".into());
    assert!(message(world.fetch()).contains("mpnet") && world.storage.requests().is_empty());
}

#[test]
fn a_stray_404_is_not_remembered() {
    let world = World::new();
    *world.fault.lock().unwrap() = Some(("HEAD 1_Pooling/config.json", |_| response(404, &[], b"")));
    world.fetch().ok();
    assert!(world.fetch().unwrap().join("1_Pooling/config.json").is_file());
}

#[test]
fn the_rate_limit_is_waited_out_and_a_long_one_is_named() {
    let world = World::new();
    *world.fault.lock().unwrap() =
        Some(("config.json", |_| response(429, &[("ratelimit", "\"resolvers\";r=0;t=280")], b"")));
    assert!(message(world.fetch()).contains("rate limit is reached, for 280 s more"));
    *world.fault.lock().unwrap() =
        Some(("config.json", |_| response(429, &[("ratelimit", "\"resolvers\";r=0;t=1")], b"")));
    let started = std::time::Instant::now();
    world.fetch().unwrap();
    assert!(started.elapsed().as_secs() >= 1);
}

#[test]
fn a_login_gives_the_token() {
    for (file, variable, is_sent) in
        [("token", "", true), ("other", "HF_TOKEN_PATH", true), ("token", "HF_HUB_DISABLE_IMPLICIT_TOKEN", false)]
    {
        let world = World::new();
        let path = world.home.path().join(file);
        fs::write(&path, "hf_login\n").unwrap();
        let value = if is_sent { path.to_str().unwrap() } else { "1" };
        world.models_with(&[("HF_TOKEN", ""), (variable, value)]).fetch(NAME, &|_, _, _| {}).unwrap();
        let sent = world.hub.requests()[0].headers.get("authorization").cloned();
        assert_eq!(sent.as_deref(), is_sent.then_some("Bearer hf_login"), "{variable}");
    }
}

#[test]
fn a_newer_commit_that_another_program_fetches_changes_nothing() {
    let (world, newer) = (World::new(), "f".repeat(40));
    let (first, snapshot) = (world.fetch().unwrap(), world.repository().join("snapshots").join(&newer));
    fs::create_dir(&snapshot).unwrap();
    fs::write(world.repository().join("refs/main"), &newer).unwrap();
    fs::remove_dir_all(world.home.path().join("ours")).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(first.join(file), snapshot.join(file)).unwrap();
        assert_eq!(world.fetch().unwrap(), first, "with {file}");
    }
    assert_eq!(fs::read_to_string(world.repository().join("refs/main")).unwrap(), newer);
}
