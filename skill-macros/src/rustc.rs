//! What the command line of the running compiler says. Cargo tells a macro none of this.

use std::env;
use std::path::PathBuf;

pub(crate) fn caps_lints() -> bool {
    env::args_os().any(|flag| flag.as_encoded_bytes().starts_with(b"--cap-lints"))
}

/// Whether a flag forbids one of the lints. Cargo passes a manifest's `[lints]` as flags too.
pub(crate) fn forbids_any(lints: &[&str]) -> bool {
    let arguments = arguments().unwrap_or_default();
    let forbidden = ["-F", "--forbid"].map(|flag| values(&arguments, flag));
    forbidden.iter().flatten().any(|lint| lints.contains(lint))
}

pub(crate) fn crate_root() -> Option<PathBuf> {
    let mut paths = env::args_os().map(PathBuf::from);
    paths.find(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

fn arguments() -> Option<Vec<String>> {
    let arguments = env::args_os().map(|argument| argument.into_string().ok());
    arguments.collect()
}

/// Each value of a flag, whether it is the next argument or joined on, as in `-Fa` and `--forbid=a`.
fn values<'a>(arguments: &'a [String], flag: &str) -> Vec<&'a str> {
    let joint = if flag.starts_with("--") { "=" } else { "" };
    let value = |(index, argument): (usize, &'a String)| match argument.strip_prefix(flag)? {
        "" => arguments.get(index + 1).map(String::as_str),
        joined => joined.strip_prefix(joint),
    };
    arguments.iter().enumerate().filter_map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::values;

    #[test]
    fn a_value_is_found_apart_from_its_flag_or_joined_to_it() {
        let line = "rustc -F a -Fb --forbid c --forbid=d --forbidden=e -D f -F";
        let arguments: Vec<_> = line.split(' ').map(String::from).collect();
        assert_eq!(values(&arguments, "-F"), ["a", "b"]);
        assert_eq!(values(&arguments, "--forbid"), ["c", "d"]);
    }
}
