//! Internal to Docent.

mod chunker;
