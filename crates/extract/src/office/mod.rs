//! Word, PowerPoint and Excel files, read from their XML.
//!
//! The libraries that read these formats give the characters and drop what changes their meaning: numbering, the
//! structure of equations, symbol fonts. So only the archive, the XML and number formats are left to libraries.

mod chart;
mod drawing;
mod equation;
mod excel;
mod number_format;
mod package;
mod slides;
mod symbols;
mod word;
mod xml;

use crate::builder::Builder;
use crate::{Error, Extracted, Format};
use package::Package;

/// The container of the old binary formats, which also wraps a current file that has a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub(crate) fn extract(format: Format, bytes: &[u8]) -> Result<Extracted, Error> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Error::LockedOrLegacy { format });
    }
    let package = Package::open(format, bytes)?;
    let links = package.links("");
    let main = links.first("officeDocument").ok_or_else(|| Error::damaged(format, "it has no main part"))?;
    let mut builder = Builder::default();
    let (root, expected) = match format {
        Format::Pptx => (slides::write(&package, main, &mut builder), "presentation"),
        Format::Xlsx => (excel::write(&package, main, &mut builder), "workbook"),
        _ => (word::write(&package, main, &mut builder), "document"),
    };
    let warnings = package.finish()?;
    if root.exists() && root.name != expected {
        return Err(Error::damaged(format, format!("it holds a {}, not a {expected}", root.name)));
    }
    match warnings.first() {
        Some(loss) if builder.document.blocks.is_empty() => Err(Error::damaged(format, loss)),
        _ => Ok(Extracted { warnings, ..builder.document }),
    }
}
