//! `show`: one passage or one skill, whichever the id names.

use docent_documents::{Error as IndexError, ShowReply};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::skills::SkillReply;
use crate::workspace::Workspace;

#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ShowRequest {
    /// A chunk's id, a citation such as docs/ops.md:12-30, a file, or a skill's id such as git/commit
    #[arg(value_name = "ID")]
    pub chunk_id: String,
    /// For a passage: also this many on either side, up to 100
    #[arg(long, value_name = "N")]
    pub context: Option<usize>,
    /// For a long skill: the last reply's next_offset
    #[arg(skip)]
    pub offset: Option<usize>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Passage(Box<ShowReply>),
    Skill(SkillReply),
}

impl Workspace {
    /// Looks first where the id's form points, as reading a large library or a cluster takes time.
    pub fn show(&self, ShowRequest { chunk_id: id, context, .. }: &ShowRequest) -> Result<Shown, Error> {
        let passage = || Ok::<_, Error>(Shown::Passage(Box::new(self.index()?.show(id, *context)?)));
        let skill = || self.show_skill(id).map(Shown::Skill);
        if id.contains([':', '#', '.']) {
            return passage().or_else(|error| skill().map_err(|_| error));
        }
        match skill() {
            Err(unknown @ Error::NoSkill { .. }) => passage().map_err(|error| match error {
                Error::Documents(IndexError::BadRequest(_)) => error,
                _ => unknown,
            }),
            found => found,
        }
    }
}
