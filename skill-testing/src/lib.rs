//! What the tests of the other crates share: an HTTP server, and the way to skip a test.

mod server;
mod skip;

pub use server::{Exchange, Received, Server};
pub use skip::{lacks, lacks_namespaces, skip};
