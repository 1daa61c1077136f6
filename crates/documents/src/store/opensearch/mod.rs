//! Collections in an OpenSearch cluster, which many machines read and write at once, without locks.
//!
//! A collection is one index. It holds a *head* for each document, which names the document's current version, and
//! the chunks of that version. A writer stores all chunks of a new version, then switches the head by compare-and-set,
//! and then deletes the old chunks. A document's records share a shard, and a reader sees each shard at one point in
//! time, so it always has every chunk that a head names. Chunks that no head names are never shown.

mod bulk;
mod candidates;
mod client;
mod indexes;
mod owner;
mod read;
mod schema;
mod search;
mod upkeep;
mod vectors;
mod versions;
mod write;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docent_rank::Quantized;

pub(crate) use self::client::Client;
use self::indexes::Target;
use self::write::Changes;
use super::{Reader, Store, Turn, Writer};
use crate::error::Result;
use crate::records::{Located, TextHash};

/// An OpenSearch cluster, and how to get in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Server {
    /// Its address, which may hold a user and a password.
    pub url: String,
    /// The user, in place of the address's.
    pub user: Option<String>,
    /// The password, in place of the address's.
    pub password: Option<String>,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The file that tells this machine from others. The first write makes it.
    pub identity_file: PathBuf,
}

/// A cluster as one project on this machine uses it.
pub(crate) struct SharedStore {
    client: Arc<Client>,
    identity_file: PathBuf,
    project_root: PathBuf,
}

/// A reader or a writer. It asks the cluster nothing until it has to.
struct View<'a> {
    client: &'a Client,
    /// Who this machine and project are in a head; `None` if the machine has never written.
    owner: Option<String>,
    /// Whether it reads from a point in time. A writer reads the present.
    is_frozen: bool,
    /// The open point in time, and the index that it is of.
    point_in_time: RefCell<Option<(String, String)>>,
    targets: RefCell<HashMap<String, Option<Target>>>,
    /// By source, the documents that were handed out, so that what follows is about those very versions.
    listed: RefCell<HashMap<String, Listed>>,
    /// The last candidates, by key.
    located: RefCell<Vec<Located>>,
    /// The vectors that came with the last chunks.
    chunk_vectors: RefCell<HashMap<TextHash, Option<Quantized>>>,
    changes: Changes,
}

struct Listed {
    version: schema::Version,
    is_anothers: bool,
}

impl SharedStore {
    pub fn new(client: Arc<Client>, server: &Server, project_root: &Path) -> Self {
        Self { client, identity_file: server.identity_file.clone(), project_root: project_root.to_owned() }
    }

    fn view(&self, is_frozen: bool) -> Result<View<'_>> {
        Ok(View {
            client: &self.client,
            owner: owner::read(&self.identity_file, &self.project_root)?,
            is_frozen,
            point_in_time: RefCell::default(),
            targets: RefCell::default(),
            listed: RefCell::default(),
            located: RefCell::default(),
            chunk_vectors: RefCell::default(),
            changes: Changes::default(),
        })
    }
}

impl Store for SharedStore {
    fn read(&self) -> Result<Option<Box<dyn Reader + '_>>> {
        Ok(Some(Box::new(self.view(true)?)))
    }

    fn write(&self, _turn: &Turn<'_>) -> Result<Box<dyn Writer + '_>> {
        owner::establish(&self.identity_file)?;
        Ok(Box::new(self.view(false)?))
    }

    /// Machines take pending texts in random order instead, and so seldom the same ones.
    fn embedding_turn(&self, _turn: &Turn<'_>) -> Result<Box<dyn Send>> {
        Ok(Box::new(()))
    }

    /// A mark vouches for remembered scopes, and a server remembers none.
    fn mark(&self) -> u64 {
        0
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        self.close_point_in_time();
        self.abandon_replacement();
    }
}

/// Seeded by the operating system, so that machines do not draw the same.
fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)
}
