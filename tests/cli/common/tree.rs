//! Copying and comparing folders, before and after a run that ends or is killed.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Instant;

use super::Project;

/// The text of each file, by its path below a folder.
pub type Snapshot = BTreeMap<String, String>;

pub fn snapshot(folder: &Path) -> Snapshot {
    let mut files = Snapshot::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(snapshot(&entry.path()).into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(name, String::from_utf8_lossy(&fs::read(entry.path()).unwrap_or_default()).into());
        }
    }
    files
}

/// Makes `to` a copy of `from`, whatever it held.
pub fn copy_folder(from: &Path, to: &Path) {
    let _ = fs::remove_dir_all(to);
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Kills `docent ARGS` in `kills` fresh projects, and gives `check` each one with what a clean run leaves.
pub fn kill_at_random_moments(
    kills: usize,
    set_up: impl Fn() -> Project,
    args: &[&str],
    check: impl Fn(&Project, &Snapshot),
) {
    let (project, started) = (set_up(), Instant::now());
    project.run(args).succeeds();
    let (mut span, clean) = (started.elapsed(), snapshot(&project.root));
    let (mut random, mut killed) = (fastrand::Rng::with_seed(7), 0);
    while killed < kills {
        let project = set_up();
        let mut child = project.command(args).spawn().unwrap();
        std::thread::sleep(span.mul_f64(random.f64()));
        child.kill().unwrap();
        // The span follows how long a run takes now, so that the kills keep landing all over it.
        let ended = child.wait().unwrap().success();
        span = span.mul_f64(if ended { 0.8 } else { 1.05 });
        killed += usize::from(!ended);
        check(&project, &clean);
    }
}
