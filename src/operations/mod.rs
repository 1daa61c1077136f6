//! What `session` and MCP offer. A request's own type gives its fields, their schema and their checks.

mod answers;
mod budget;
mod fields;
mod schema;
mod table;

pub(crate) use self::answers::Call;
pub(crate) use self::fields::{Fields, Front};
pub(crate) use self::table::{OPERATIONS, Operation};
