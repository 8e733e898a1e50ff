//! The runtime's manual, one page a module.
//!
//! | When you are | Page | Covers |
//! |---|---|---|
//! | Running | [`runtime`] | Calls, typed results, tools, your own loop, discovery, limits and events |
//! | | [`tools`] | `Write`, `Edit`, `Glob`, `Grep`, `Task`, images, path rules and a skill's folder |
//! | | [`sessions`] | Streaming, saved sessions, a full context, and tools with a context |
//! | | [`agent_fields`] | Forks, routing, tool scope, hooks and shell lines |
//! | | [`providers`] | Hosted and local models |
//! | | [`security`] | Trust, secrets and the sandbox |
//! | Shipping | [`mcp`] | Serving skills |
//!
//! # Elsewhere
//!
//! The pages on writing, verifying and shipping skills, and the reference, are in the `guide` of
//! `include-skill`. The example programs are in the repository's folder `examples`.

// Each file of this crate's `docs` but `links.md` is a symbolic link to the manual, which
// `cargo package` replaces with the page. The pages write their links as references. Markdown takes
// the first definition of each, so those of `links.md` lead to modules in place of files. Doctests
// go without it, so that a failure names the page and its line.

#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/runtime.md")]
pub mod runtime {}

#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/tools.md")]
pub mod tools {}

#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/sessions.md")]
pub mod sessions {}

#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/agent-fields.md")]
pub mod agent_fields {}

#[cfg(any(not(doctest), feature = "http"))]
#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/providers.md")]
pub mod providers {}

#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/security.md")]
pub mod security {}

#[cfg(any(not(doctest), feature = "mcp"))]
#[cfg_attr(not(doctest), doc = include_str!("../docs/links.md"))]
#[doc = include_str!("../docs/mcp.md")]
pub mod mcp {}
