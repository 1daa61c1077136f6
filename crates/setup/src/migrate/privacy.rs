//! Who may see a file, so that what is made from it shows it to no one else.

use std::fs::{self, Permissions};
use std::path::Path;

#[derive(Default)]
pub(super) struct Privacy {
    /// For the copies, unless anyone can read the original.
    pub permissions: Option<Permissions>,
    pub is_ignored_by_git: bool,
}

impl Privacy {
    /// Of a file that has gone, nothing: its copies were made before it went.
    pub fn of(file: &Path, root: &Path) -> Self {
        match fs::metadata(file) {
            Ok(metadata) => Self {
                permissions: restricted(file, &metadata, &root.join(".docent")),
                is_ignored_by_git: docent_project::is_ignored_by_git(file, root),
            },
            Err(_) => Self::default(),
        }
    }
}

/// The copies will be below `shared`, but in other folders than the file, and perhaps in another group.
#[cfg(unix)]
fn restricted(file: &Path, metadata: &fs::Metadata, shared: &Path) -> Option<Permissions> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let (file, shared) = (file.canonicalize().ok()?, shared.canonicalize().ok()?);
    let group = fs::metadata(&shared).ok()?.gid();
    let folders = file.ancestors().skip(1).take_while(|folder| !shared.starts_with(folder));
    let (mut others_may, mut group_may) = (true, true);
    for (step, right) in folders.flat_map(fs::metadata).map(|folder| (folder, 0o1)).chain([(metadata.clone(), 0o4)]) {
        others_may &= step.mode() & right != 0;
        group_may &= step.mode() & if step.gid() == group { right << 3 } else { right } != 0;
    }
    (!others_may).then(|| Permissions::from_mode(if group_may { metadata.mode() & 0o060 | 0o600 } else { 0o600 }))
}

/// A new file takes its folder's access list.
#[cfg(not(unix))]
fn restricted(_: &Path, _: &fs::Metadata, _: &Path) -> Option<Permissions> {
    None
}
