//! Finds the `SKILL.md` files below a root, listing only the folders that have changed.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use docent_base::Stamp;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::deadline::Deadline;
use crate::file::FILE_NAME;
use crate::paths::{PASSED_OVER, join};
use crate::problem::Problem;

const MAX_FOLDERS: usize = 500_000;
/// With fewer folders at one depth, starting threads costs more than it saves.
const PARALLEL_FOLDERS: usize = 512;

/// What a folder held when it was last listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Listing {
    stamp: Option<u64>,
    folders: Vec<String>,
    /// Links other than `SKILL.md`. What they lead to can change while the folder does not.
    links: Vec<String>,
    skill: Option<ReachedAs>,
    /// Names that were passed over although they may be meant as skills, each with the reason.
    strays: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum ReachedAs {
    File,
    Link,
}

/// Listings by a digest of their folder's real path.
pub(super) type Listings = HashMap<u64, Listing>;

/// A `SKILL.md` that is there now.
pub(super) struct SeenFile {
    /// Below the root, with `/` between the segments.
    pub folder: String,
    /// A digest of the file's real path.
    pub place: u64,
    pub stamp: Option<u64>,
}

#[derive(Default)]
pub(super) struct Scan {
    /// Sorted by folder.
    pub files: Vec<SeenFile>,
    pub problems: Vec<Problem>,
    pub listings_changed: bool,
}

struct Folder {
    relative: String,
    real: PathBuf,
    place: u64,
}

#[derive(Default)]
struct Visit {
    fresh: Option<Listing>,
    /// The file's place and stamp, and how it was reached.
    file: Option<(u64, Option<u64>, ReachedAs)>,
    problem: Option<Problem>,
}

/// Scans `root`, whose real path is `real`, and brings `listings` up to date.
///
/// Links are followed only once no real folder is left, so a skill that is reached both ways keeps its real id.
/// Past the deadline, a folder is taken to hold what it last did.
pub(super) fn scan(root: &Path, real: &Path, listings: &mut Listings, deadline: Deadline) -> Scan {
    let mut scan = Scan::default();
    let mut seen = HashSet::default();
    let mut wave = vec![Folder::new(String::new(), real.to_owned())];
    let (mut links, mut linked_files) = (Vec::new(), Vec::new());
    while !wave.is_empty() {
        wave.retain(|folder| seen.insert(folder.place));
        if seen.len() > MAX_FOLDERS {
            let message = format!("has more than {MAX_FOLDERS} folders, and the deeper ones were not searched");
            scan.problems.push(Problem::error(root, None, message));
            break;
        }
        let visit = |folder: &Folder| folder.visit(root, listings.get(&folder.place), deadline);
        let visits: Vec<Visit> = if wave.len() < PARALLEL_FOLDERS {
            wave.iter().map(visit).collect()
        } else {
            wave.par_iter().map(visit).collect()
        };
        let mut next = Vec::new();
        for (folder, visit) in wave.into_iter().zip(visits) {
            scan.problems.extend(visit.problem);
            if let Some(fresh) = visit.fresh.filter(|fresh| listings.get(&folder.place) != Some(fresh)) {
                listings.insert(folder.place, fresh);
                scan.listings_changed = true;
            }
            let Some(listing) = listings.get(&folder.place) else { continue };
            next.extend(listing.folders.iter().map(|name| Folder::new(folder.below(name), folder.real.join(name))));
            links.extend(listing.links.iter().map(|name| folder.below(name)));
            for (name, reason) in &listing.strays {
                scan.problems.push(Problem::warning(&join(root, &folder.below(name)), None, reason));
            }
            if let Some((place, stamp, kind)) = visit.file {
                let files = if kind == ReachedAs::Link { &mut linked_files } else { &mut scan.files };
                files.push(SeenFile { folder: folder.relative, place, stamp });
            }
        }
        if next.is_empty() {
            next.extend(links.drain(..).filter_map(|link| follow(root, real, link, &mut scan.problems)));
        }
        wave = next;
    }
    if !linked_files.is_empty() {
        let mut places: HashSet<u64> = scan.files.iter().map(|file| file.place).collect();
        scan.files.extend(linked_files.into_iter().filter(|file| places.insert(file.place)));
    }
    scan.files.sort_by(|a, b| a.folder.cmp(&b.folder));
    let listed = listings.len();
    listings.retain(|place, _| seen.contains(place));
    scan.listings_changed |= listings.len() != listed;
    scan
}

/// The folder that a link leads to. One that leads back above the root is a loop.
fn follow(root: &Path, real_root: &Path, link: String, problems: &mut Vec<Problem>) -> Option<Folder> {
    let path = join(root, &link);
    match path.canonicalize() {
        Ok(real) => (real.is_dir() && !real_root.starts_with(&real)).then(|| Folder::new(link, real)),
        Err(cause) => {
            problems.push(Problem::warning(&path, None, format!("this link leads nowhere: {cause}")));
            None
        }
    }
}

impl Folder {
    fn new(relative: String, real: PathBuf) -> Self {
        Self { relative, place: place_of(&real), real }
    }

    fn below(&self, name: &str) -> String {
        if self.relative.is_empty() { name.to_owned() } else { [&self.relative, "/", name].concat() }
    }

    fn visit(&self, root: &Path, known: Option<&Listing>, deadline: Deadline) -> Visit {
        let mut visit = Visit::default();
        let stamp = stamp_of(&self.real, self.place);
        if (stamp.is_none() || known.is_none_or(|known| known.stamp != stamp)) && !deadline.has_passed() {
            visit.fresh = Some(list(&self.real, stamp).unwrap_or_else(|cause| {
                visit.problem = Some(Problem::unreadable(&join(root, &self.relative), &cause));
                Listing::default()
            }));
        }
        if let Some(kind) = visit.fresh.as_ref().or(known).and_then(|listing| listing.skill) {
            let path = self.real.join(FILE_NAME);
            let place = match kind {
                ReachedAs::Link => place_of(&path.canonicalize().unwrap_or_else(|_| path.clone())),
                ReachedAs::File => place_of(&path),
            };
            // A file that cannot be looked at has no stamp, so reading it is tried, and gives the reason.
            visit.file = Some((place, stamp_of(&path, place), kind));
        }
        visit
    }
}

/// None while it could still change unnoticed. `place` tells a file from another that a link once led to.
fn stamp_of(path: &Path, place: u64) -> Option<u64> {
    let stamp = Stamp::of(&fs::metadata(path).ok()?);
    stamp.is_still(stamp.version).then_some(stamp.version ^ place)
}

fn list(folder: &Path, stamp: Option<u64>) -> io::Result<Listing> {
    let mut listing = Listing { stamp, ..Listing::default() };
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
        let mut stray = |name: &OsStr, why: &str| listing.strays.push((name.display().to_string(), why.to_owned()));
        match name.to_str() {
            None if kind.is_dir() => stray(&name, "not searched, since its name is not Unicode; rename it"),
            None => {}
            Some(name) if PASSED_OVER.contains(&name) => {}
            Some(name) if kind.is_dir() => listing.folders.push(name.to_owned()),
            Some(FILE_NAME) => listing.skill = Some(if kind.is_symlink() { ReachedAs::Link } else { ReachedAs::File }),
            Some(_) if name.eq_ignore_ascii_case(FILE_NAME) => stray(&name, "not loaded; name it exactly `SKILL.md`"),
            Some(name) if kind.is_symlink() => listing.links.push(name.to_owned()),
            Some(_) => {}
        }
    }
    listing.folders.sort_unstable();
    listing.links.sort_unstable();
    listing.strays.sort_unstable();
    Ok(listing)
}

pub(super) fn place_of(real: &Path) -> u64 {
    xxh3_64(real.as_os_str().as_encoded_bytes())
}
