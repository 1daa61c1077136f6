//! A project in a temporary folder, and the binaries run in it with a clean environment.

pub mod cap;
pub mod cluster;
pub mod mcp;
pub mod mock;
pub mod tree;

pub mod prose;
mod state;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
#[cfg(unix)]
use std::os::unix::fs::symlink as link_folder;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as link_folder;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

pub const DOCENT: &str = env!("CARGO_BIN_EXE_docent");
pub const DOCCTL: &str = env!("CARGO_BIN_EXE_docctl");
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

/// A project with a home folder of its own. It has no model until [`Project::with_models`].
pub struct Project {
    _folder: TempDir,
    /// Has a space in its name, and a `.git` folder.
    pub root: PathBuf,
    pub home: PathBuf,
    environment: BTreeMap<String, OsString>,
}

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let (root, home) = (base.join("my project"), base.join("home"));
        fs::create_dir_all(root.join(".git")).unwrap();
        fs::create_dir_all(&home).unwrap();
        let mut environment =
            BTreeMap::from(["HF_HUB_OFFLINE", "DOCENT_NO_BACKGROUND"].map(|name| (name.into(), "1".into())));
        environment.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), home.clone().into())));
        environment
            .extend(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?))));
        Self { _folder: folder, root, home, environment }
    }

    /// A project that has the default embedding model.
    pub fn with_model() -> Self {
        Self::new().with_models(&[DEFAULT_MODEL])
    }

    /// Gives the project these models and no others, from the user's Hugging Face cache. Missing ones are downloaded.
    pub fn with_models(self, names: &[&str]) -> Self {
        // Preparing a model takes a moment, so all tests share one cache folder.
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        let hub = cache.with_file_name("hubs").join(names.join("+").replace('/', "-"));
        fs::create_dir_all(&hub).unwrap();
        for model in names.iter().map(|name| fetch(name, &cache)) {
            let link = hub.join(model.file_name().unwrap());
            // Another test may have made it.
            assert!(link_folder(&model, &link).is_ok() || link.exists());
        }
        self.with_env("HF_HUB_CACHE", hub).with_env("XDG_CACHE_HOME", cache)
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// `docent` with `args`, ready to run in the root with all three streams piped.
    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(DOCENT, args)
    }

    pub fn command_of(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear().envs(&self.environment);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args), "")
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(args), input)
    }

    /// The reply of a run with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).json()
    }
}

impl Run {
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command.spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|threads| {
            // A program may end without reading its input.
            threads.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap().into()
        })
    }

    /// Asserts success, and gives stdout.
    #[track_caller]
    pub fn succeeds(&self) -> &str {
        assert_eq!(self.code, 0, "{self:?}");
        &self.stdout
    }

    /// Asserts success and one line of JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.succeeds().matches('\n').count(), 1, "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Asserts the exit code, an empty stdout, and that stderr says `words`.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) {
        assert!(
            self.code == code && self.stdout.is_empty() && self.stderr.contains(words),
            "wanted {code} and {words:?}: {self:?}"
        );
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// The strings at `pointer` in each element of `list`, as in `pluck(&reply["hits"], "/metadata/source")`.
#[track_caller]
pub fn pluck(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}

/// Returns the hub cache that holds the model.
fn fetch(name: &str, cache: &Path) -> PathBuf {
    static FETCHED: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let download = || {
        let mut command = Command::new(DOCENT);
        let reply =
            Run::from(command.args(["--json", "models", "fetch", name]).env("XDG_CACHE_HOME", cache).output().unwrap())
                .json();
        // The snapshot's folder is HUB/models--NAME/snapshots/COMMIT.
        Path::new(reply["path"].as_str().unwrap()).ancestors().nth(2).unwrap().to_owned()
    };
    FETCHED.lock().unwrap().entry(name.into()).or_insert_with(download).clone()
}
