//! The cached index of one root. Roots are indexed apart, so that projects which name the same one share the work.

mod catalog;
mod deadline;
mod root;
mod scan;
mod segment;
mod store;
#[cfg(test)]
mod tests;
mod vectors;

pub(crate) use self::catalog::CatalogEntry;
pub(crate) use self::deadline::Deadline;
pub(crate) use self::root::RootIndex;
pub(crate) use self::vectors::Vectors;
