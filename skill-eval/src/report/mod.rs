//! What a set of outcomes comes to: a table, files for other tools, and a page.

pub(crate) mod files;
mod html;
mod page;
pub(crate) mod summary;
