//! Finds private keys and providers' tokens in text, so that they are reported and never shown.

use std::borrow::Cow;
use std::ops::Range;

use super::occurrences;

/// No token is shorter.
const SHORTEST: usize = 20;

/// A prefix, the least length of what follows it, and what the token is.
const TOKENS: [(&str, usize, &str); 27] = [
    ("sk-ant-", 32, "an Anthropic API key"),
    ("sk-proj-", 32, "an OpenAI API key"),
    ("sk-svcacct-", 32, "an OpenAI API key"),
    ("sk-admin-", 32, "an OpenAI API key"),
    ("sk-or-v1-", 32, "an OpenRouter API key"),
    ("sk-", 32, "an API key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghu_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("ghr_", 36, "a GitHub token"),
    ("github_pat_", 50, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("AIza", 35, "a Google API key"),
    ("xoxb-", 24, "a Slack token"),
    ("xoxp-", 24, "a Slack token"),
    ("xapp-", 24, "a Slack token"),
    ("sk_live_", 24, "a Stripe key"),
    ("rk_live_", 24, "a Stripe key"),
    ("hf_", 34, "a Hugging Face token"),
    ("npm_", 36, "an npm token"),
    ("pypi-AgE", 50, "a PyPI token"),
    ("gsk_", 48, "a Groq API key"),
    ("nvapi-", 48, "an NVIDIA API key"),
    ("xai-", 48, "an xAI API key"),
];

/// A key or a token in a text.
pub struct Credential {
    /// What it is, such as "a GitHub token".
    pub kind: &'static str,
    /// Where to point.
    pub span: Range<usize>,
    /// What must not be shown.
    pub secret: Range<usize>,
}

/// The tokens of a text, and then its private keys.
#[inline]
pub fn find(text: &str) -> Vec<Credential> {
    let tokens = long_words(text).filter_map(|span| token(text, span));
    let keys = occurrences(text, "PRIVATE KEY", 3).filter_map(|at| private_key(text, at));
    tokens.chain(keys).collect()
}

/// The text with a star for each character of a credential. No offset moves.
#[inline]
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let found = find(text);
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    for credential in found {
        let secret = bytes[credential.secret].iter_mut();
        for byte in secret.filter(|byte| byte.is_ascii_graphic()) {
            *byte = b'*';
        }
    }
    Cow::Owned(String::from_utf8_lossy(&bytes).into_owned())
}

/// The runs of a token's characters that are long enough for one. It reads back from where such a
/// run would end, and so passes over most of the text.
#[inline]
fn long_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let is_part = |byte: u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_');
    std::iter::from_fn(move || {
        while start + SHORTEST <= bytes.len() {
            let (mut first, mut end) = (start + SHORTEST, start + SHORTEST);
            while first > start && is_part(bytes[first - 1]) {
                first -= 1;
            }
            if first > start {
                start = first;
                continue;
            }
            while end < bytes.len() && is_part(bytes[end]) {
                end += 1;
            }
            start = end;
            return Some(first..end);
        }
        None
    })
}

#[inline]
fn token(text: &str, span: Range<usize>) -> Option<Credential> {
    let word = &text[span.clone()];
    if !b"sgAxrhnp".contains(&word.as_bytes()[0]) {
        return None;
    }
    let (prefix, least, kind) = TOKENS.iter().find(|token| word.starts_with(token.0))?;
    let rest = &word[prefix.len()..];
    let fits = match *prefix {
        "AKIA" | "ASIA" => {
            rest.len() == *least && !rest.contains(['-', '_']) && !rest.contains("1234567")
        }
        "AIza" => rest.len() == *least,
        "sk-" | "hf_" | "npm_" => rest.len() >= *least && !rest.contains(['-', '_']),
        _ => rest.len() >= *least,
    };
    // In base64 data, any few letters start a run sooner or later.
    let is_in_data = text[..span.start].ends_with('+') || text[span.end..].starts_with('+');
    (fits && !is_in_data && is_random(rest)).then(|| Credential {
        kind,
        secret: span.start + prefix.len()..span.end,
        span,
    })
}

/// Whether the text is no placeholder, such as `xxxxxxxx` or `your-key-here`.
#[inline]
fn is_random(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    // The keys in Amazon's manuals, and those modelled on them, start with `IOSFO`.
    let words = [
        "xample",
        "sample",
        "xxxxx",
        "your",
        "redacted",
        "placeholder",
        "iosfo",
    ];
    let distinct = text
        .bytes()
        .fold(0_u128, |seen, byte| seen | 1 << (byte % 128));
    let is_words = text
        .split(['-', '_'])
        .all(|word| word.len() < 16 && !word.contains(|letter: char| letter.is_ascii_digit()));
    distinct.count_ones() >= 8 && !is_words && !words.iter().any(|word| lower.contains(word))
}

/// A PEM block whose header has `PRIVATE KEY` at `at`, and whose body is more than an ellipsis.
#[inline]
fn private_key(text: &str, at: usize) -> Option<Credential> {
    let mut near = at.saturating_sub("-----BEGIN ENCRYPTED ".len())..at;
    let start = near.find(|&start| text.as_bytes()[start..].starts_with(b"-----BEGIN "))?;
    let rest = &text[at + "PRIVATE KEY".len()..];
    let rest = rest.strip_prefix(" BLOCK").unwrap_or(rest);
    let rest = rest.strip_prefix("-----")?;
    let body = rest.split("-----").next()?;
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "+/=".contains(letter);
    let mut runs = body.split(|letter| !is_base64(letter)).take(40);
    let first = runs.find(|run| run.len() >= 32)?;
    let after = &body[super::offset_in(body, first) + first.len()..];
    // Whoever makes up a key tends to type a letter and a digit in turn.
    let is_typed = |run: &str| {
        let mut pairs = run.as_bytes().windows(2);
        run.len() >= 32 && pairs.all(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
    };
    let is_real = is_random(first) && !runs.any(is_typed);
    let header_end = text.len() - rest.len();
    (is_real && !after.starts_with(['.', '…'])).then(|| Credential {
        kind: "a private key",
        span: start..header_end,
        secret: header_end..header_end + body.len(),
    })
}
