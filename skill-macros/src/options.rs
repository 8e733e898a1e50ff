//! What the options of `include_skill!` and `include_skills!` mean.

use include_skill_compiler::{Request, nearest};
use include_skill_format::Level;
use proc_macro2::Span;
use syn::{Error, Result};

use crate::input::WrittenOption;
use crate::problems::Problems;

const NAMES: &[&str] = &[
    "allow",
    "warn",
    "deny",
    "exclude",
    "include",
    "target",
    "doctests",
    "stamp_version",
];

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) request: Request,
    pub(crate) extras: Extras,
}

/// The options that change what is written, and not what is checked.
#[derive(Default)]
pub(crate) struct Extras {
    /// Where the option stands in the call.
    pub(crate) doctests: Option<Span>,
    /// The version to stamp.
    pub(crate) version: Option<String>,
}

impl Options {
    /// `None` if one is wrong: the errors that it was to silence would only mislead.
    pub(crate) fn read<'a>(
        written: impl IntoIterator<Item = &'a WrittenOption>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut options = Self::default();
        for option in written {
            let outcome = options.apply(option, problems);
            problems.take(outcome);
        }
        problems.is_empty().then_some(options)
    }

    fn apply(&mut self, option: &WrittenOption, problems: &mut Problems) -> Result<()> {
        let name = option.name.to_string();
        let values = match name.as_str() {
            "allow" | "warn" | "deny" => lints(option)?,
            "exclude" | "include" => globs(option)?,
            "target" => targets(option)?,
            "doctests" => return bare(option).map(|span| self.extras.doctests = Some(span)),
            "stamp_version" => {
                self.extras.version = Some(package_version(bare(option)?)?);
                return Ok(());
            }
            name => return Err(Error::new(option.name.span(), unknown(name))),
        };
        let options = &mut self.request.options;
        for (value, span) in values {
            let outcome = match name.as_str() {
                "allow" => options.level(&value, None),
                "warn" => options.level(&value, Some(Level::Warning)),
                "deny" => options.level(&value, Some(Level::Error)),
                "exclude" => options.exclude(&value),
                "include" => options.include(&value),
                _ => value.parse().map(|target| options.target(target)),
            };
            outcome.unwrap_or_else(|error| problems.error(span, error));
        }
        Ok(())
    }
}

fn lints(option: &WrittenOption) -> Result<Vec<(String, Span)>> {
    let names = option.names("expected a lint's name, such as `dead_link`")?;
    let values = names.iter().map(|name| (name.to_string(), name.span()));
    Ok(values.collect())
}

/// `claude_code`, or `"claude-code"` as the flag spells it.
fn targets(option: &WrittenOption) -> Result<Vec<(String, Span)>> {
    option.words("expected a target, such as `claude` or `claude_code`")
}

fn globs(option: &WrittenOption) -> Result<Vec<(String, Span)>> {
    let strings = option.strings("expected a glob as a string literal")?;
    let values = strings.iter().map(|glob| (glob.value(), glob.span()));
    Ok(values.collect())
}

/// The span of an option that takes no values.
fn bare(option: &WrittenOption) -> Result<Span> {
    match &option.list {
        Some(list) => Err(Error::new(
            list.span(),
            format!("`{}` takes no values", option.name),
        )),
        None => Ok(option.name.span()),
    }
}

fn package_version(span: Span) -> Result<String> {
    let message = "`stamp_version` needs `$CARGO_PKG_VERSION`, which is set only when Cargo builds";
    std::env::var("CARGO_PKG_VERSION").map_err(|_| Error::new(span, message))
}

fn unknown(name: &str) -> String {
    let help = match nearest(name, NAMES.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the options are `{}`", NAMES.join("`, `")),
    };
    format!("unknown option `{name}`; {help}")
}
