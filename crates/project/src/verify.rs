//! `verify`: checks an answer's citations against the index and the files, without a model.

use docent_documents::{Error as IndexError, Passage};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::files::normalize;
use crate::{Error, Workspace};

const MAX_CITATIONS: usize = 1_000;

#[derive(Debug, Deserialize, schemars::JsonSchema)]
pub struct VerifyRequest {
    pub citations: Vec<Claim>,
}

/// What an answer says about one passage
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
pub struct Claim {
    pub chunk_id: String,
    pub source: Option<String>,
    pub title: Option<String>,
    /// Words that you quote from it
    pub quote: Option<String>,
}

/// Whether the citations hold.
#[derive(Debug, Serialize)]
pub struct VerifyReply {
    /// Whether all do.
    pub ok: bool,
    /// One for each claim, in order.
    pub citations: Vec<Verdict>,
}

/// Whether one citation holds.
#[derive(Debug, Serialize)]
pub struct Verdict {
    /// As claimed.
    pub chunk_id: String,
    /// Whether it holds.
    pub ok: bool,
    /// Why not.
    pub reason: Option<String>,
}

impl Workspace {
    /// Checks each claim. One that does not hold is part of the reply, and no error.
    pub fn verify(&self, claims: &[Claim]) -> Result<VerifyReply, Error> {
        if claims.len() > MAX_CITATIONS {
            let cause = format!("there are {} citations, and the limit is {MAX_CITATIONS}", claims.len());
            return Err(Error::Request { cause, hint: "verify them in parts".into() });
        }
        let index = self.index()?;
        let judge = |claim: &Claim| {
            let reason = match index.show(&claim.chunk_id, None) {
                Ok(shown) => self.objection(claim, &shown.passage),
                Err(IndexError::NoChunk(_)) => Some("there is no such chunk; its file may have changed since".into()),
                Err(error) => return Err(error),
            };
            Ok(Verdict { chunk_id: claim.chunk_id.clone(), ok: reason.is_none(), reason })
        };
        let citations = claims.iter().map(judge).collect::<Result<Vec<_>, _>>()?;
        Ok(VerifyReply { ok: citations.iter().all(|verdict| verdict.ok), citations })
    }

    fn objection(&self, claim: &Claim, passage: &Passage) -> Option<String> {
        let (source, title) = (&passage.metadata.source, &passage.metadata.title);
        let is_same_file = |claimed: &String| normalize(&self.root.join(claimed)) == normalize(&self.root.join(source));
        if !claim.source.as_ref().is_none_or(is_same_file) {
            Some(format!("the chunk's source is {source}"))
        } else if claim.title.as_ref().is_some_and(|claimed| claimed != title) {
            Some(format!("the chunk's title is {title}"))
        } else if passage.stale == Some(true) {
            Some(format!("{source} has changed or gone since it was indexed"))
        } else if claim.quote.as_ref().is_some_and(|quote| !comparable(&passage.text).contains(&comparable(quote))) {
            Some("the quote is not in the chunk".into())
        } else {
            None
        }
    }
}

/// Without white space, with plain quotes, and with accents composed.
fn comparable(text: &str) -> String {
    let plain = |c| match c {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' => '"',
        c => c,
    };
    text.nfc().filter(|c| !c.is_whitespace()).map(plain).collect()
}
