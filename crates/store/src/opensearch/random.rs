//! Numbers that machines do not draw alike.

/// Seeded by the operating system, so that machines do not draw the same.
pub(super) fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)
}
