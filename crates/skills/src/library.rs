//! The three layers of skills as one library.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use docent_encoder::Embedder;
use foldhash::HashSet;

use crate::bundled;
use crate::file::FILE_NAME;
use crate::index::{CatalogEntry, Deadline, RootIndex, Vectors};
use crate::paths::join;
use crate::problem::Problem;
use crate::select::Selection;
use crate::skill::{Origin, Skill};

/// Where skills come from, and which of them are enabled.
#[derive(Clone, Debug)]
pub struct LibrarySettings {
    /// The project's own skill folder, which need not exist.
    pub project: Option<PathBuf>,
    /// The same, of other projects in its repository. They come after its own.
    pub related: Vec<PathBuf>,
    /// Further folders; on the same id, the earlier one wins.
    pub roots: Vec<PathBuf>,
    /// Whether the compiled-in skills are the last layer.
    pub bundled: bool,
    /// The config's `skills` globs; `None` enables all.
    pub patterns: Option<Vec<String>>,
    /// Whether trigger phrases and tags are indexed.
    pub triggers: bool,
    /// The program's cache folder. Without one, everything is read each time.
    pub cache: Option<PathBuf>,
}

impl Default for LibrarySettings {
    /// No layers and no cache.
    fn default() -> Self {
        Self {
            project: None,
            related: Vec::new(),
            roots: Vec::new(),
            bundled: false,
            patterns: None,
            triggers: true,
            cache: None,
        }
    }
}

/// The skills that were on disk when it was opened.
#[derive(Default)]
pub struct Library {
    pub(crate) indexes: Vec<RootIndex>,
    /// Sorted by id.
    pub(crate) enabled: Vec<Skill>,
    pub(crate) disabled: Vec<Skill>,
    /// Skills whose id an earlier layer has.
    pub(crate) shadowed: Vec<Skill>,
    /// Files that are not skills.
    pub(crate) skipped: Vec<PathBuf>,
    /// Layers that could not be opened.
    pub(crate) problems: Vec<Problem>,
    /// The model that [`Library::fill_vectors`] was last given, and each root's vectors from it.
    pub(crate) vectors: Option<(String, Vec<Vectors>)>,
    pub(crate) uses_triggers: bool,
    roots: Vec<PathBuf>,
}

impl Library {
    /// Opens the library and brings its cache up to date.
    ///
    /// At `deadline` it stops reading files, saves its progress and holds what it has.
    pub fn open(settings: &LibrarySettings, deadline: Option<Instant>) -> Self {
        let mut library = Self { uses_triggers: settings.triggers, ..Self::default() };
        let mut layers: Vec<_> =
            settings.project.iter().chain(&settings.related).map(|path| (Origin::Project, path.clone())).collect();
        layers.extend(settings.roots.iter().map(|path| (Origin::Root, path.clone())));
        if settings.bundled {
            match bundled::folder(settings.cache.as_deref()) {
                Ok(path) => layers.push((Origin::Bundled, path)),
                Err(cause) => {
                    let message =
                        format!("the bundled skills cannot be written here or to a temporary folder: {cause}");
                    library.problems.push(Problem::warning(&settings.cache.clone().unwrap_or_default(), None, message));
                }
            }
        }

        let selection = Selection::new(settings.patterns.as_deref());
        let (mut skills, mut places) = (Vec::new(), HashSet::default());
        for (origin, path) in layers {
            let Some((path, real)) = library.locate(origin, &path) else { continue };
            // The bundled skills are few, and come after roots that may use up the time.
            let deadline = Deadline(deadline.filter(|_| origin != Origin::Bundled));
            let (index, entries) =
                RootIndex::open(&path, &real, settings.cache.as_deref(), settings.triggers, deadline);
            skills.reserve(entries.len());
            for entry in entries {
                if places.contains(&entry.place) {
                    continue;
                }
                let place = entry.place;
                match skill_of(entry, origin, &index.path) {
                    Ok(skill) => {
                        // A file that is switched off here may still be opted in by a root that also leads to it.
                        let is_enabled = selection.enables(&skill.id, origin);
                        places.extend(is_enabled.then_some(place));
                        skills.push((skill, is_enabled));
                    }
                    Err(path) => library.skipped.push(path),
                }
            }
            library.indexes.push(index);
        }
        library.sort_out(skills);
        library
    }

    /// A layer's absolute and real paths, if it is a folder.
    fn locate(&mut self, origin: Origin, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let path: PathBuf = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components().collect();
        let problem = match path.canonicalize() {
            Ok(real) if real.is_dir() => {
                if origin == Origin::Root && !self.roots.contains(&path) {
                    self.roots.push(path.clone());
                }
                return Some((path, real));
            }
            Ok(_) => Problem::warning(&path, None, "this skill root is a file; name the folder that holds the skills"),
            Err(cause) if cause.kind() != ErrorKind::NotFound => Problem::unreadable(&path, &cause),
            Err(_) if origin == Origin::Project => return None,
            Err(_) => Problem::warning(&path, None, "this skill root does not exist"),
        };
        self.problems.push(problem);
        None
    }

    /// Gives each id to the earliest layer that has it.
    fn sort_out(&mut self, mut skills: Vec<(Skill, bool)>) {
        skills.sort_by(|a, b| a.0.id.cmp(&b.0.id));
        self.enabled.reserve(skills.len());
        for (skill, is_enabled) in skills {
            let is_taken =
                [&self.enabled, &self.disabled].iter().any(|list| list.last().is_some_and(|last| last.id == skill.id));
            match (is_taken, is_enabled) {
                (true, _) => self.shadowed.push(skill),
                (false, true) => self.enabled.push(skill),
                (false, false) => self.disabled.push(skill),
            }
        }
    }

    /// The enabled skills, sorted by id.
    pub fn skills(&self) -> &[Skill] {
        &self.enabled
    }

    pub fn get(&self, id: &str) -> Option<&Skill> {
        find(&self.enabled, id)
    }

    /// Whether a skill with this id exists, but the `skills` globs leave it out.
    pub fn is_disabled(&self, id: &str) -> bool {
        find(&self.disabled, id).is_some()
    }

    /// Whether the folder of this id holds a file that could not be loaded.
    pub fn was_skipped(&self, id: &str) -> bool {
        self.skipped.iter().any(|path| path.ends_with(Path::new(id).join(FILE_NAME)))
    }

    /// How many skills the `skills` globs leave out.
    pub fn disabled_count(&self) -> usize {
        self.disabled.len()
    }

    /// The absolute paths of the `roots` that exist.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// What a user should hear about in passing: roots that are missing, and how many files are not skills.
    pub fn warnings(&self) -> Vec<String> {
        let skipped = match &self.skipped[..] {
            [] => None,
            [path] => Some(format!("{} was skipped", path.display())),
            paths => Some(format!("{} {FILE_NAME} files were skipped", paths.len())),
        };
        let skipped = skipped.map(|what| format!("{what}; `docent skills lint` says why"));
        self.problems.iter().map(Problem::to_string).chain(skipped).collect()
    }

    /// Loads the enabled skills' vectors, and embeds the missing ones until `deadline`, saving its progress.
    ///
    /// Returns how many are still missing; a search ranks those skills by their words.
    pub fn fill_vectors(&mut self, embedder: &Embedder, deadline: Option<Instant>) -> usize {
        let (mut all, mut missing) = (Vec::new(), 0);
        let mut indexes: Vec<_> = self.indexes.iter().collect();
        // The small layers first, so that a large root cannot keep them waiting.
        indexes.sort_by_key(|index| index.segments.len());
        for index in indexes {
            let skills: Vec<_> = self.enabled.iter().filter(|skill| Arc::ptr_eq(&skill.root, &index.path)).collect();
            let vectors = index.vectors(&skills, embedder, Deadline(deadline));
            missing += skills.iter().filter(|skill| !vectors.as_ref().is_some_and(|own| own.has(skill))).count();
            all.extend(vectors);
        }
        self.vectors = Some((embedder.name().to_owned(), all));
        missing
    }
}

pub(crate) fn find<'a>(sorted: &'a [Skill], id: &str) -> Option<&'a Skill> {
    sorted.binary_search_by(|skill| skill.id.as_str().cmp(id)).ok().map(|position| &sorted[position])
}

/// The entry's skill, or else the path of its file.
fn skill_of(entry: CatalogEntry, origin: Origin, root: &Arc<Path>) -> Result<Skill, PathBuf> {
    let Some(card) = entry.card else { return Err(join(root, &entry.folder).join(FILE_NAME)) };
    let is_root = entry.folder.is_empty();
    let id = match root.file_name() {
        Some(name) if is_root => name.to_string_lossy().into_owned(),
        None if is_root => card.name.clone(),
        _ => entry.folder,
    };
    Ok(Skill {
        id,
        name: card.name,
        description: card.description,
        origin,
        root: root.clone(),
        is_root,
        facts: card.facts,
    })
}
