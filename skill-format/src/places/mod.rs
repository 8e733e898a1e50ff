//! Paths, and the places that skills are kept in.

pub mod agents;
pub mod junk;
pub mod paths;
pub mod plugin;
pub mod siblings;
