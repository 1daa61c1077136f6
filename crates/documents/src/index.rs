//! The handle through which one request reaches one collection.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use docent_base::shell_word;
use docent_encoder::{DEFAULT_EMBEDDING_MODEL, Embedder};
use docent_rank::Mode;

use crate::engine::{Endpoint, Engine, Event};
use crate::error::{Error, Result, how_to_switch_to};
use crate::ids;
use crate::records::Collection;
use crate::sources::{Root, resolve};
use crate::store::{LocalStore, Reader, Server, SharedStore, Store, Turn, Writer};

/// The index folder's name in the project root.
pub const DEFAULT_INDEX_FOLDER: &str = ".docctl";
/// The collection that is used where none is named.
pub const DEFAULT_COLLECTION: &str = "default";

/// Flags, environment and config, resolved. Paths are absolute, and models have their canonical names.
#[derive(Clone)]
pub struct Settings {
    /// The index folder as replies show it.
    pub index_path: String,
    /// The index folder, if the user named one.
    pub index_folder: Option<PathBuf>,
    /// The cluster that keeps the collection, in place of any folder.
    pub server: Option<Server>,
    /// The project's root, without links in it.
    pub project_root: PathBuf,
    /// What relative paths in requests start from.
    pub current_folder: PathBuf,
    /// The collection's name.
    pub collection: String,
    /// How to rank.
    pub mode: Mode,
    /// The model that the user insists on; a collection with another is an error.
    pub required_model: Option<String>,
    /// The model for a new collection.
    pub default_model: Option<String>,
    /// The reranker, if not the one that goes with the collection's model.
    pub rerank_model: Option<String>,
    /// Where to embed, if not here.
    pub endpoint: Option<Endpoint>,
    /// Globs of sources that walks leave out.
    pub exclude: Vec<String>,
    /// Folders that never hold documents.
    pub barred_folders: Vec<PathBuf>,
    /// Whether every change needs explicit approval.
    pub needs_approval: bool,
    /// How long a writer waits for another.
    pub lock_wait: Duration,
}

/// One collection of one store.
pub struct Index {
    pub(crate) engine: Arc<Engine>,
    pub(crate) settings: Settings,
    pub(crate) store: Arc<dyn Store>,
    /// The same store, where it is a folder on this machine.
    pub(crate) local: Option<Arc<LocalStore>>,
    pub(crate) folder: PathBuf,
}

/// A view of a collection that exists.
pub(crate) struct Opened<'a> {
    pub reader: Box<dyn Reader + 'a>,
    pub collection: Collection,
    pub root: Root,
}

impl Index {
    /// Checks the settings, and opens nothing yet.
    pub fn new(engine: Arc<Engine>, settings: Settings) -> Result<Self> {
        if !ids::is_collection_name(&settings.collection) {
            return Err(Error::BadCollectionName(settings.collection));
        }
        let folder = match &settings.index_folder {
            Some(named) => resolve(named),
            None => settings.project_root.join(DEFAULT_INDEX_FOLDER),
        };
        if let Some(server) = &settings.server {
            let client = engine.client(server)?;
            let index_path = client.address().to_owned();
            let store = Arc::new(SharedStore::new(client, server, &settings.project_root));
            return Ok(Self { engine, settings: Settings { index_path, ..settings }, store, local: None, folder });
        }
        // The user did not choose this link, which may have come with a clone.
        if folder.is_symlink() && !resolve(&folder).starts_with(&settings.project_root) {
            return Err(Error::LinkedIndex(folder));
        }
        let local = engine.local_store(&folder)?;
        Ok(Self { engine, settings, store: local.clone(), local: Some(local), folder })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the collection is kept on a server that others use too.
    pub fn is_shared(&self) -> bool {
        self.local.is_none()
    }

    pub(crate) fn name(&self) -> &str {
        &self.settings.collection
    }

    /// A view of the store, after taking over an index of the original docctl if that is all there is.
    pub(crate) fn reader(&self) -> Result<Option<Box<dyn Reader + '_>>> {
        if self.carry_over()? && self.engine.models().is_present(&self.model_for(None)) {
            for collection in self.store.read()?.map_or(Ok(Vec::new()), |reader| reader.collections())? {
                self.embed_pending(&collection.name, self.settings.lock_wait, None)?;
            }
        }
        self.store.read()
    }

    pub(crate) fn open(&self) -> Result<Opened<'_>> {
        let no_index = || Error::NoIndex(self.settings.index_path.clone());
        let reader = self.reader()?.ok_or_else(no_index)?;
        let Some(collection) = reader.collection(self.name())? else {
            let known: Vec<_> = reader.collections()?.into_iter().map(|other| other.name).collect();
            let name = self.name().to_owned();
            return Err(if known.is_empty() { no_index() } else { Error::NoCollection { name, known } });
        };
        Ok(Opened { root: self.root(Some(&*reader))?, reader, collection })
    }

    /// What an export takes and an import replaces: all of a folder, but one collection of a server.
    pub(crate) fn own_collections(&self, reader: &dyn Reader) -> Result<Vec<Collection>> {
        if self.is_shared() { Ok(Vec::from_iter(reader.collection(self.name())?)) } else { reader.collections() }
    }

    pub(crate) fn root(&self, reader: Option<&dyn Reader>) -> Result<Root> {
        let remembered = reader.map(Reader::root).transpose()?.flatten();
        Ok(Root(remembered.unwrap_or_else(|| self.settings.project_root.clone())))
    }

    /// Where the file that results call `source` is, or would be, on this machine.
    pub fn path_of(&self, source: &str) -> Result<PathBuf> {
        Ok(self.root(self.store.read()?.as_deref())?.path(source))
    }

    /// Waits up to `patience` for the right to write.
    pub(crate) fn writer(&self, purpose: &str, patience: Duration) -> Result<Box<dyn Writer + '_>> {
        self.queue(purpose, patience, |turn| self.store.write(turn))
    }

    pub(crate) fn queue<T>(&self, purpose: &str, patience: Duration, take: impl FnOnce(&Turn<'_>) -> T) -> T {
        let on_wait = |holder: &str| {
            if patience.as_secs() > 0 {
                self.engine.report(Event::Notice(&format!(
                    "waiting up to {} s for {holder}, which has locked the index",
                    patience.as_secs()
                )));
            }
        };
        take(&Turn { purpose, patience, on_wait: &on_wait })
    }

    pub(crate) fn check_approval(&self, is_approved: bool) -> Result<()> {
        if self.settings.needs_approval && !is_approved { Err(Error::ApprovalRequired) } else { Ok(()) }
    }

    /// The model of `collection`, or the one that a new collection gets.
    pub(crate) fn model_for(&self, collection: Option<&Collection>) -> String {
        let Settings { required_model, default_model, .. } = &self.settings;
        let chosen =
            collection.map(|collection| &collection.model).or(required_model.as_ref()).or(default_model.as_ref());
        chosen.map_or(DEFAULT_EMBEDDING_MODEL, String::as_str).to_owned()
    }

    pub(crate) fn check_model(&self, collection: &Collection, wanted: Option<&String>) -> Result<()> {
        match wanted.filter(|wanted| **wanted != collection.model) {
            Some(wanted) => Err(Error::OtherModel {
                collection: collection.name.clone(),
                has: collection.model.clone(),
                wanted: wanted.clone(),
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn embedder(&self, model: &str) -> Result<Option<Arc<Embedder>>> {
        self.engine.embedder(self.settings.mode, model, self.settings.endpoint.as_ref())
    }

    pub(crate) fn uses_vectors(&self, model: &str) -> bool {
        self.engine.uses_vectors(self.settings.mode, model, self.settings.endpoint.as_ref())
    }

    /// The warning for a config that names another model than the one, `has`, that the collection keeps.
    pub fn other_model_warning(&self, has: &str) -> Option<String> {
        let wanted = self.settings.default_model.as_ref().filter(|wanted| *wanted != has)?;
        Some(format!(
            "the config's `model` is {wanted}, but the collection `{}` keeps {has}; {}",
            self.name(),
            how_to_switch_to(wanted)
        ))
    }

    /// The warning for `auto` where it has to do without `model`.
    pub fn missing_model_warning(&self, model: &str) -> Option<String> {
        (self.settings.mode == Mode::Auto && !self.uses_vectors(model)).then(|| missing_model_warning(model))
    }
}

/// Says that `model` is missing, and names the command that fetches it.
pub fn missing_model_warning(model: &str) -> String {
    let argument = if model == DEFAULT_EMBEDDING_MODEL { String::new() } else { format!(" {}", shell_word(model)) };
    format!(
        "the model {model} is not on this machine, so only keywords are used; `docent models fetch{argument}` downloads it"
    )
}
