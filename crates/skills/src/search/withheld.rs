//! Why the hook leaves out a skill that matches.

/// The first rule that kept a skill out of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Manual,
    SmallTalk,
    OnlyItsName,
    WeakEvidence,
    Outscored,
    Duplicate,
    PastTopK,
    HookIsOff,
}

impl Withheld {
    /// As a clause, for the skill's author.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Manual => "it has `disable-model-invocation: true`",
            Self::SmallTalk => "the prompt is small talk",
            Self::OnlyItsName => "its description shares only the skill's name with the prompt, which may be chance",
            Self::WeakEvidence => {
                "the evidence is under 0.5; add the prompt's words to its description, or a phrase of it to `triggers`"
            }
            Self::Outscored => "another skill scores over twice as much",
            Self::Duplicate => "a copy of it is injected",
            Self::PastTopK => "it is not among the config's `top_k`",
            Self::HookIsOff => "the config has `inject: false`",
        }
    }
}
