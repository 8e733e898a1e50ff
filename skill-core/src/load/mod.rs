//! Skills that are checked at run time, by the compiler that the macros use.

#[cfg(feature = "include_dir")]
mod include_dir;
mod loader;
mod report;

pub use self::loader::Loader;
pub use self::report::Report;
