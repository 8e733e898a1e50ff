//! Globs, as options, tool rules, evals and `.gitignore` write them.
//!
//! | Written | Matches |
//! |---|---|
//! | `*`, `?` | Any characters of one name, and any one character |
//! | `**`, as a whole name | Any number of folders. At the end, everything inside |
//! | `[a-c]`, `[!a]`, `[[:digit:]]` | One character of a class |
//! | `{a,b}` | Either, and also that very text. Not in `.gitignore` |
//! | `\*` | That character |
//!
//! The libraries for this either read `.gitignore` otherwise than git, or would add a regex engine
//! to every build. A test holds this module to git.

mod ignore;
mod syntax;

pub use self::ignore::IgnoreRules;
use self::syntax::{Step, Token};

/// A pattern for paths that have `/` separators. Matching takes at most the product of the lengths.
#[derive(Clone, Debug)]
pub struct Glob {
    /// One for each choice among the braces.
    readings: Vec<Vec<Step>>,
    ignores_case: bool,
}

impl Glob {
    /// Reads a glob.
    ///
    /// # Errors
    ///
    /// Why it is malformed.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let mut readings = Vec::new();
        for choice in syntax::choices(text)? {
            readings.push(syntax::steps(&choice)?);
        }
        Ok(Self {
            readings,
            ignores_case: false,
        })
    }

    /// Lets a letter match in either case.
    #[must_use]
    pub fn ignoring_case(mut self, ignores_case: bool) -> Self {
        self.ignores_case = ignores_case;
        self
    }

    /// The glob with which an option names just this path.
    pub fn escape(path: &str) -> String {
        let mut glob = String::new();
        for letter in path.chars() {
            match letter {
                '*' | '?' | '[' | ']' | '{' | '}' => glob.extend(['[', letter, ']']),
                _ => glob.push(letter),
            }
        }
        glob
    }

    /// Whether it matches the whole path.
    pub fn matches(&self, path: &str) -> bool {
        self.readings.iter().any(|steps| self.fits(steps, path))
    }

    /// Whether it ends in `/**`, and what comes before matches this folder.
    pub(crate) fn matches_all_under(&self, folder: &str) -> bool {
        self.readings.iter().any(|steps| match &steps[..] {
            [above @ .., Step::Name(name), Step::Folders] if matches!(name[..], [Token::Run]) => {
                !above.is_empty() && self.fits(above, folder)
            }
            _ => false,
        })
    }

    /// Whether it could match something inside this folder.
    pub(crate) fn may_match_under(&self, folder: &str) -> bool {
        self.readings.iter().any(|steps| {
            let mut names = folder.split('/');
            for step in steps {
                match (step, names.next()) {
                    (Step::Folders, _) | (_, None) => return true,
                    (Step::Name(tokens), Some(name)) if self.fits_name(tokens, name) => {}
                    _ => return false,
                }
            }
            false
        })
    }

    fn fits(&self, steps: &[Step], path: &str) -> bool {
        let names: Vec<&str> = path.split('/').collect();
        fits(steps.len(), names.len(), &|step, name| match &steps[step] {
            Step::Folders => None,
            Step::Name(tokens) => Some(name < names.len() && self.fits_name(tokens, names[name])),
        })
    }

    fn fits_name(&self, tokens: &[Token], name: &str) -> bool {
        let letters: Vec<char> = name.chars().collect();
        fits(
            tokens.len(),
            letters.len(),
            &|token, at| match &tokens[token] {
                Token::Run => None,
                token => Some(at < letters.len() && token.takes(letters[at], self.ignores_case)),
            },
        )
    }
}

/// Whether so many parts of a pattern take so many items. `takes` says whether a part takes the item
/// at an index, or `None` for a part that takes any run of items.
///
/// Only the last such part need ever take more, since it could take whatever an earlier one might.
fn fits(parts: usize, items: usize, takes: &dyn Fn(usize, usize) -> Option<bool>) -> bool {
    let (mut part, mut item, mut retry) = (0, 0, None);
    while part < parts || item < items {
        match (
            if part < parts {
                takes(part, item)
            } else {
                Some(false)
            },
            retry,
        ) {
            (None, _) => (part, retry) = (part + 1, Some((part + 1, item))),
            (Some(true), _) => (part, item) = (part + 1, item + 1),
            (_, Some((after, from))) if from < items => {
                (part, item, retry) = (after, from + 1, Some((after, from + 1)));
            }
            _ => return false,
        }
    }
    true
}
