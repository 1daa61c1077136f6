//! Writes a statement down as a document, of a type that a doc skill defines.

mod choice;
mod doc_type;
mod naming;
mod request;
mod template;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use docent_skills::{Library, Settings};
use jiff::Zoned;
use serde::Serialize;

use self::choice::Types;
use self::doc_type::DocType;
pub use self::doc_type::key;
pub use self::naming::{NamePattern, one_line, slug, writable_folder};
pub use self::request::{MAX_STATEMENT_BYTES, TellRequest};
pub use self::template::{Template, Values};
use crate::writer::Writer;
use crate::{Error, Workspace, files};

const MAX_JOURNAL_BYTES: u64 = 64 << 20;
const FALLBACK_TYPE: &str = "journal";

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

impl Workspace {
    /// Writes the document, where the next `ask` finds it.
    pub fn tell(&self, request: &TellRequest) -> Result<TellReply, Error> {
        request.check()?;
        let (library, bundled) = (self.skill_library(), OnceCell::new());
        let types = Types::of(&library);
        let named = request.doc_type.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let fitting = || types.fitting(request.title.as_deref().unwrap_or_default(), &request.statement);
        // The config may have switched the journal off, but a statement is never turned away.
        let bundled_journal = |_| {
            let settings = Settings { bundled: true, cache: Some(self.host.dirs.cache.clone()), ..Settings::default() };
            Types::of(bundled.get_or_init(|| Library::open(&settings, None))).named(FALLBACK_TYPE)
        };
        let skill = match named {
            Some(FALLBACK_TYPE) => types.named(FALLBACK_TYPE).or_else(bundled_journal)?,
            Some(name) => types.named(name)?,
            None => fitting().map_or_else(|| types.named(FALLBACK_TYPE).or_else(bundled_journal), Ok)?,
        };
        let mut reply = write(&self.root, &DocType::of(skill)?, request, &skill.id)?;
        if request.dry_run {
            reply
                .next_actions
                .insert(0, format!("nothing was written; run it again without {}", self.argument("dry_run")));
        } else {
            reply.next_actions.extend(self.make_findable(&reply.path));
        }
        let others: Vec<_> = types.names().into_iter().filter(|&name| name != reply.doc_type).collect();
        if named.is_none() && request.dry_run && !others.is_empty() {
            reply.next_actions.push(format!("for another type, pass {}: {}", self.argument("type"), others.join(", ")));
        }
        Ok(reply)
    }
}

fn write(root: &Path, doc_type: &DocType, request: &TellRequest, skill_id: &str) -> Result<TellReply, Error> {
    let title = request.title.as_deref().map(one_line).filter(|title| !title.is_empty());
    let titled = if title.is_some() { "true" } else { "" };
    let title = title.unwrap_or_else(|| naming::title_of(&request.statement));
    let slug =
        [&title, &doc_type.name, "document"].map(slug).into_iter().find(|slug| !slug.is_empty()).unwrap_or_default();

    // The lock is held from here, so that no one else takes the number or adds to the journal meanwhile.
    let writer = Writer::in_project(root)?;
    let now = Zoned::now();
    let folder = writer.resolve(&doc_type.folder)?;
    let number = format!("{:04}", doc_type.file_name.next_number(&files::names_in(&folder)?));
    let name = |attempt| doc_type.file_name.name(&number, &now.date().to_string(), &slug, attempt);
    let is_free = |name: &String| {
        !name.eq_ignore_ascii_case("SKILL.md") && (doc_type.appends || folder.join(name).symlink_metadata().is_err())
    };
    let path = destination(&writer, &doc_type.folder.join((1..).map(name).find(is_free).unwrap_or_default()))?;
    let file = writer.base().join(&path);
    let earlier = files::read_bytes(&file, MAX_JOURNAL_BYTES)?.filter(|_| doc_type.appends);
    let earlier = earlier
        .map(|bytes| String::from_utf8(bytes).or_else(|error| files::decode(&file, error.as_bytes())))
        .transpose()?;

    let created = if earlier.is_none() { "true" } else { "" };
    let own = [
        ("title", &*title),
        ("statement", &request.statement),
        ("number", &number),
        ("created", created),
        ("titled", titled),
    ];
    let mut values: Values = own.map(|(name, value)| (name.into(), value.into())).into();
    let missing = doc_type.complete(&mut values, &now);
    let document = doc_type.template.fill(&values).map_err(|fault| Error::fault(&doc_type.template_path, fault))?;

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
