//! Writes a statement down as a document, of a type that a doc skill defines.

mod doc_type;
mod naming;
mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use docent_encoder::Embedder;
use docent_skills::{Library, Origin, Search, Settings, Skill};
use jiff::Zoned;
use serde::{Deserialize, Serialize};

use self::doc_type::DocType;
pub(crate) use self::doc_type::{key, type_of};
pub(crate) use self::naming::{NamePattern, one_line, slug, writable_folder};
pub(crate) use self::template::{Template, Values};
use crate::writer::Writer;
use crate::{Error, UserDirs, files};

/// The longest statement.
pub const MAX_STATEMENT_BYTES: usize = 1 << 20;
const MAX_TITLE_BYTES: usize = 1000;
const MAX_JOURNAL_BYTES: u64 = 64 << 20;
const FALLBACK_TYPE: &str = "journal";

/// What to write down.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct TellRequest {
    /// Kept as typed.
    pub statement: String,
    /// A type, or a doc skill's id. Without it, the statement decides.
    #[serde(rename = "type")]
    pub doc_type: Option<String>,
    /// Without it, the statement's first sentence.
    pub title: Option<String>,
    /// Only report.
    #[serde(skip)]
    pub dry_run: bool,
}

/// Where it was written.
#[derive(Debug, Serialize)]
pub struct TellReply {
    /// Relative to the project root.
    pub path: String,
    /// The type of document.
    #[serde(rename = "type")]
    pub doc_type: String,
    /// Whether a new file was made: not for an entry added to a journal, nor in a dry run.
    pub created: bool,
    /// What remains to fill in.
    pub next_actions: Vec<String>,
    /// What was written, or would be.
    #[serde(skip)]
    pub text: String,
}

/// Writes the document. `embedder` is the model whose vectors `library` has, if any.
pub fn tell(
    root: &Path,
    dirs: &UserDirs,
    library: &Library,
    embedder: Option<&Embedder>,
    request: &TellRequest,
) -> Result<TellReply, Error> {
    request.check()?;
    let types = doc_skills(library);
    let bundled;
    let skill = match request.named_type() {
        Some(name) => named(library, &types, name)?,
        None => match best_fit(library, &types, embedder, request).or(types.get(FALLBACK_TYPE).copied()) {
            Some(skill) => skill,
            // The config has switched the journal off, but a statement is never turned away.
            None => {
                bundled = Library::open(
                    &Settings { bundled: true, cache: Some(dirs.cache.clone()), ..Settings::default() },
                    None,
                );
                named(&bundled, &doc_skills(&bundled), FALLBACK_TYPE)?
            }
        },
    };
    let mut reply = write(root, &DocType::of(skill)?, request, &skill.id)?;
    if request.named_type().is_none() && types.len() > 1 {
        let others: Vec<_> = types.keys().copied().filter(|&name| name != reply.doc_type).collect();
        reply.next_actions.push(format!(
            "the type `{}` was chosen for you; the others are {}",
            reply.doc_type,
            others.join(", ")
        ));
    }
    Ok(reply)
}

impl TellRequest {
    /// The type that was asked for, if one was.
    pub(crate) fn named_type(&self) -> Option<&str> {
        self.doc_type.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }

    fn check(&self) -> Result<(), Error> {
        let (cause, hint) = if self.statement.trim().is_empty() {
            ("the statement is empty", "say what should be written down")
        } else if self.statement.len() > MAX_STATEMENT_BYTES {
            ("the statement is longer than the limit of 1 MiB", "save it as a file in the project's documents instead")
        } else if self.statement.contains('\0') {
            ("the statement contains a NUL character", "send text, not binary data")
        } else if self.title.as_ref().is_some_and(|title| title.len() > MAX_TITLE_BYTES) {
            ("the title is longer than the limit of 1,000 bytes", "put the detail in the statement")
        } else {
            return Ok(());
        };
        Err(Error::Request { cause: cause.into(), hint: hint.into() })
    }
}

/// The skill for each type: the project's before a root's, and that before the bundled one.
pub(crate) fn doc_skills(library: &Library) -> BTreeMap<&str, &Skill> {
    let mut types = BTreeMap::new();
    for origin in [Origin::Project, Origin::Root, Origin::Bundled] {
        for skill in library.skills().iter().filter(|skill| skill.origin == origin) {
            if let Some(name) = type_of(skill) {
                types.entry(name).or_insert(skill);
            }
        }
    }
    types
}

fn named<'a>(library: &'a Library, types: &BTreeMap<&str, &'a Skill>, name: &str) -> Result<&'a Skill, Error> {
    let by_id = library.get(name).filter(|skill| name.contains('/') && type_of(skill).is_some());
    let by_type = || types.get(name).or_else(|| types.get(&*name.to_lowercase().replace([' ', '_'], "-"))).copied();
    by_id.or_else(by_type).ok_or_else(|| {
        let name: String = one_line(name).chars().take(100).collect();
        let cause = match library.is_disabled(&name) || library.is_disabled(&format!("docent/{name}")) {
            true => format!("the type `{name}` is switched off by `skills` in the config"),
            false => format!("there is no document type `{name}`"),
        };
        let hint = match types.is_empty() {
            true => "enable `docent/*` under `skills` in the config, or leave out the type".into(),
            false => format!("the types are {}", types.keys().copied().collect::<Vec<_>>().join(", ")),
        };
        Error::Request { cause, hint }
    })
}

/// The type whose skill the statement calls for, if there is one.
fn best_fit<'a>(
    library: &'a Library,
    types: &BTreeMap<&str, &'a Skill>,
    embedder: Option<&Embedder>,
    request: &TellRequest,
) -> Option<&'a Skill> {
    let query = format!("{}\n{}", request.title.as_deref().unwrap_or_default(), request.statement);
    // An overridden skill takes part: its words still say what the type is for.
    let within = |skill: &Skill| type_of(skill).is_some() && !skill.is_manual();
    let search = Search { within: Some(&within), ..Search::new(query.trim(), 3, embedder) };
    let best = library.search_with(&search).hits.into_iter().find(|hit| hit.injected)?;
    types.get(type_of(best.skill)?).copied()
}

fn write(root: &Path, doc_type: &DocType, request: &TellRequest, skill_id: &str) -> Result<TellReply, Error> {
    let title = request.title.as_deref().map(one_line).filter(|title| !title.is_empty());
    let title = title.unwrap_or_else(|| naming::title_of(&request.statement));
    let slug =
        [&title, &doc_type.name, "document"].map(slug).into_iter().find(|slug| !slug.is_empty()).unwrap_or_default();

    // The lock is held from here, so that no one else takes the number or adds to the journal meanwhile.
    let writer = Writer::in_project(root)?;
    let now = Zoned::now();
    let folder = writer.resolve(&doc_type.folder)?;
    let number = format!("{:04}", doc_type.file_name.next_number(&files::names_in(&folder)?));
    let name = |attempt| doc_type.file_name.name(&number, &now.date().to_string(), &slug, attempt);
    let is_free = |name: &String| doc_type.appends || folder.join(name).symlink_metadata().is_err();
    let path = destination(&writer, &doc_type.folder.join((1..).map(name).find(is_free).unwrap_or_default()))?;
    let file = writer.base().join(&path);
    let earlier = files::read_bytes(&file, MAX_JOURNAL_BYTES)?.filter(|_| doc_type.appends);
    let earlier = earlier
        .map(|bytes| String::from_utf8(bytes).or_else(|error| files::decode(&file, error.as_bytes())))
        .transpose()?;

    let created = if earlier.is_none() { "true" } else { "" };
    let own = [("title", &*title), ("statement", &request.statement), ("number", &number), ("created", created)];
    let mut values: Values = own.map(|(name, value)| (name.into(), value.into())).into();
    let missing = doc_type.complete(&mut values, &now);
    let document = doc_type.template.fill(&values).map_err(|fault| fault.in_file(&doc_type.template_path))?;

    match &earlier {
        _ if request.dry_run => {}
        None => writer.create(&path, document.text.as_bytes())?,
        Some(earlier) => {
            let gap = if earlier.ends_with('\n') { "\n" } else { "\n\n" };
            writer.replace(&path, [earlier, gap, &document.text].concat().as_bytes())?;
        }
    }

    let path = files::slashed(&path);
    let mut next_actions = Vec::new();
    next_actions.extend(request.dry_run.then(|| "nothing was written; run it again without --dry-run".into()));
    if !document.open_sections.is_empty() {
        let sections = document.open_sections.join("; ");
        next_actions.push(format!("fill in these sections of {path}, as the skill {skill_id} describes: {sections}"));
    }
    let placeholders = missing.iter().map(|name| format!("TODO({name})")).filter(|mark| document.text.contains(mark));
    next_actions.extend(placeholders.map(|mark| format!("replace {mark} in {path}")));
    let created = earlier.is_none() && !request.dry_run;
    Ok(TellReply { path, doc_type: doc_type.name.clone(), created, next_actions, text: document.text })
}

/// Where `path` really is, relative to the root. The rules for a doc skill hold for where its links lead, too.
fn destination(writer: &Writer, path: &Path) -> Result<PathBuf, Error> {
    let target = writer.resolve(path)?;
    let real = target.strip_prefix(writer.base()).unwrap_or(&target);
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    if NamePattern::parse(&name).is_ok() && real.parent().is_some_and(|folder| writable_folder(folder).is_ok()) {
        Ok(real.into())
    } else {
        Err(Error::Escapes { path: writer.base().join(path), target })
    }
}
