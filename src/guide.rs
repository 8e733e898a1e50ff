//! The manual, one page a module.
//!
//! # Writing
//!
//! | Page | Covers |
//! |---|---|
//! | [`tutorial`] | From a clap program to a skill that is checked, verified, evaluated and installed |
//! | [`format`](mod@format) | Fields, files, limits, links and templating |
//! | [`checking`] | What is found in a skill's files, settings, `--fix`, and CI |
//! | [`macros`] | Embedding: the macros, typed calls, the catalog, and loading at run time |
//!
//! # Verifying
//!
//! | Page | Covers |
//! |---|---|
//! | [`verifying`] | Keeping a skill true to your command line, your API and your version |
//! | Evals, [elsewhere](#elsewhere) | Recording what a model does with a skill, and replaying it as a test |
//!
//! # Shipping
//!
//! | Page | Covers |
//! |---|---|
//! | [`shipping`] | Skills in crates, and publishing |
//! | [`installing`] | Copying skills to where agents find them, and keeping the copies current |
//! | [`packing`] | Uploads, hosting and plugins, and what each place would refuse or change |
//! | MCP, [elsewhere](#elsewhere) | Serving skills to an agent |
//!
//! # Running
//!
//! The pages on the runtime, its tools, sessions, hooks, providers and sandbox are
//! [elsewhere](#elsewhere).
//!
//! # Reference
//!
//! | Page | Covers |
//! |---|---|
//! | [`lints`] | Every rule, with its reason and fix |
//! | [`cli`] | The `include-skill` command, its exit codes and its JSON output |
//! | [`compatibility`] | What each field means here and in other agents |
//!
//! # Elsewhere
//!
//! The pages on running skills and on MCP are in the `guide` of `include-skill-runtime`, and the one
//! on evals is in that of `include-skill-eval`. The example programs are in the repository's folder
//! `examples`.

// The pages write their links as references. Markdown takes the first definition of each, so those of
// `guide_links.md` lead to modules in place of files. Doctests go without it, so that a failure names
// the page and its line.

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/tutorial.md")]
pub mod tutorial {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/macros.md")]
pub mod macros {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/format.md")]
pub mod format {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/checking.md")]
pub mod checking {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/lints.md")]
pub mod lints {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/verifying.md")]
pub mod verifying {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/shipping.md")]
pub mod shipping {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/installing.md")]
pub mod installing {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/packing.md")]
pub mod packing {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/cli.md")]
pub mod cli {}

#[cfg_attr(not(doctest), doc = include_str!("guide_links.md"))]
#[doc = include_str!("../docs/compatibility.md")]
pub mod compatibility {}
