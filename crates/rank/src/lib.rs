//! Internal to Docent.
