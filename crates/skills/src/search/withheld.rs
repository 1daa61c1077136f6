//! Why the hook leaves out a skill that matches.

/// The first rule that kept a skill out of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Manual,
    NoRequest,
    SmallTalk,
    WeakEvidence,
    Outscored,
    ManualForCodex,
    Excluded,
    OtherStack,
    Duplicate,
    PastTopK,
    HookIsOff,
}

impl Withheld {
    /// As a clause, for the skill's author.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Manual => "it has `disable-model-invocation: true`",
            Self::NoRequest => "the prompt is all pasted output, or text of the agent's own",
            Self::SmallTalk => "the prompt is small talk",
            Self::WeakEvidence => {
                "the evidence is under 0.5; add the prompt's words to its description, or a phrase of it to `triggers`"
            }
            Self::Outscored => "another skill scores over twice as much",
            Self::ManualForCodex => "its agents/openai.yaml has `allow_implicit_invocation: false`",
            Self::Excluded => "its description says that it is not for this",
            Self::OtherStack => "it is for a language or framework that neither the project nor the prompt has",
            Self::Duplicate => "a copy of it is injected",
            Self::PastTopK => "it is not among the config's `top_k`",
            Self::HookIsOff => "the config has `inject: false`",
        }
    }
}
