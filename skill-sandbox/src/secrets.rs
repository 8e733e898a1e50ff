//! Hides secrets in text. Processes, tools, hooks and all that is stored use this one masker.

use std::borrow::Cow;
use std::ops::Range;
use std::{env, io};

use aho_corasick::AhoCorasick;
use include_skill_format::text::credentials;
use serde_json::Value;

const MASK: &[u8] = b"***";

/// How the names of the environment's keys end.
const KEY_VARIABLES: [&str; 4] = ["_API_KEY", "_ACCESS_KEY", "_SECRET", "_TOKEN"];

/// A shorter key is a stand-in, such as the `none` that a local server is given.
const SHORTEST_KEY: usize = 8;

/// The texts to hide.
#[derive(Clone, Default)]
pub struct Secrets {
    texts: Vec<String>,
    /// `None` while there is nothing to hide.
    searcher: Option<AhoCorasick>,
    /// Whether it also hides what only has the shape of a credential.
    knows_patterns: bool,
}

impl Secrets {
    /// A masker of `secrets`. It fails only if they are too large to search for.
    pub fn new(secrets: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut all = Self::default();
        all.add(secrets).map(|()| all)
    }

    /// The masker for what is stored. It hides the keys in this process's environment, the `keys`
    /// given, and all that the lint `embedded_secret` would report.
    pub fn for_storage(keys: impl IntoIterator<Item = String>) -> io::Result<Self> {
        let of_environment = env::vars_os().filter_map(|(name, value)| {
            let name = name.into_string().ok()?;
            let is_key = KEY_VARIABLES.iter().any(|end| name.ends_with(end));
            value.into_string().ok().filter(|_| is_key)
        });
        let keys = keys.into_iter().chain(of_environment);
        Ok(Self {
            knows_patterns: true,
            ..Self::new(keys.filter(|key| key.trim().len() >= SHORTEST_KEY))?
        })
    }

    /// Where the secrets are in `text`, in order and with no overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        self.spans(text.as_bytes(), false)
    }

    /// Adds texts to hide. It fails only if they are too large to search for.
    pub fn add(&mut self, secrets: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let known = self.texts.len();
        for secret in secrets {
            // A token read from a file ends in a line break that a program is likely to strip.
            let text = secret.as_ref().trim();
            // Arguments and tools' results often hold it inside a JSON string.
            let quoted = Value::from(text).to_string();
            for text in [text, &quoted[1..quoted.len() - 1]] {
                if !text.is_empty() && !self.texts.iter().any(|known| known == text) {
                    self.texts.push(text.to_owned());
                }
            }
        }
        if self.texts.len() > known {
            self.searcher = Some(AhoCorasick::new(&self.texts).map_err(io::Error::other)?);
        }
        Ok(())
    }

    /// The texts that it hides.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// `text` with `***` for each secret.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask_bytes(text.as_bytes(), false)
    }

    /// `value` with each of its strings masked.
    pub fn mask_json(&self, mut value: Value) -> Value {
        edit_strings(&mut value, &|text| self.mask(text).into_owned());
        value
    }

    /// What can be shown of a text now that its next `piece` is here. An end that may turn out to
    /// be a secret stays in `held`, to be masked with the next piece or when the text is over.
    pub fn mask_piece(&self, held: &mut String, piece: &str) -> String {
        held.push_str(piece);
        let open = self
            .unfinished_span(held.as_bytes())
            .and_then(|_| self.spans(held.as_bytes(), true).pop());
        let rest = held.split_off(open.map_or(held.len(), |span| span.start));
        self.mask(&std::mem::replace(held, rest)).into_owned()
    }

    /// Bytes that are `unfinished` may end part of the way through a secret, which is hidden too.
    pub fn mask_bytes<'a>(&self, bytes: &'a [u8], unfinished: bool) -> Cow<'a, str> {
        let spans = self.spans(bytes, unfinished);
        if spans.is_empty() {
            return String::from_utf8_lossy(bytes);
        }
        let (mut masked, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for span in spans {
            masked.extend_from_slice(&bytes[copied..span.start]);
            masked.extend_from_slice(MASK);
            copied = span.end;
        }
        masked.extend_from_slice(&bytes[copied..]);
        String::from_utf8_lossy(&masked).into_owned().into()
    }

    /// The ranges to hide, in order. Secrets that overlap make one range, so no end of one shows.
    fn spans(&self, bytes: &[u8], unfinished: bool) -> Vec<Range<usize>> {
        let searchers = self.searcher.iter();
        let whole = searchers.flat_map(|searcher| searcher.find_overlapping_iter(bytes));
        let partial = unfinished.then(|| self.unfinished_span(bytes)).flatten();
        let text = self.knows_patterns.then(|| str::from_utf8(bytes).ok());
        let shaped = text.flatten().into_iter().flat_map(credentials::find);
        let shaped = shaped.map(|credential| credential.secret);
        let whole = whole.map(|found| found.range());
        let mut spans: Vec<_> = whole.chain(partial).chain(shaped).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        spans
    }

    /// The longest end of `bytes` that is the start of a secret.
    fn unfinished_span(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let started = |secret: &String| {
            (1..secret.len())
                .rev()
                .find(|&length| bytes.ends_with(&secret.as_bytes()[..length]))
        };
        let length = self.texts.iter().filter_map(started).max()?;
        Some(bytes.len() - length..bytes.len())
    }
}

/// Applies `edit` to each string in a JSON value, keys included.
pub fn edit_strings(value: &mut Value, edit: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, edit)),
        Value::Object(fields) => {
            fields
                .values_mut()
                .for_each(|field| edit_strings(field, edit));
            let renamed = std::mem::take(fields).into_iter();
            *fields = renamed.map(|(name, field)| (edit(&name), field)).collect();
        }
        _ => {}
    }
}
