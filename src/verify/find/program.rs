//! Tells whether a simple command runs the program.

use std::ops::Range;

use super::{Dialect, Kind, Simple, Snippet, Stance, UNKNOWN, Word, shell};

/// Words after which a command starts.
const KEYWORDS: &[&str] = &[
    "!", "$", "{", "do", "elif", "else", "if", "then", "until", "while",
];
/// Programs that run the command after their own options.
const WRAPPERS: &[&str] = &[
    "command", "doas", "env", "exec", "nice", "nohup", "npx", "stdbuf", "sudo", "time", "timeout",
    "uvx", "watch", "xargs",
];
/// What fetches a package and runs it, or interprets a script.
const LAUNCHERS: &[&str] = &[
    "bash",
    "bunx",
    "node",
    "pnpx",
    "python",
    "python3",
    "sh",
    "bun x",
    "npm exec",
    "pipx run",
    "pnpm dlx",
    "pnpm exec",
    "uv run",
    "uv tool",
    "tool run",
    "yarn dlx",
];
/// The options of wrappers whose value may be spelled like the program.
const NAMING: &[&str] = &["--from", "--package", "--with", "-p"];

/// The ways to start the program.
#[derive(Clone)]
pub(crate) struct Program {
    /// What messages call it.
    pub(crate) name: String,
    /// The names of its binary, for `cargo run`.
    binaries: Vec<String>,
    starts: Vec<Start>,
    /// False for `verify::commands`, which must go on passing what it passed.
    pub(crate) is_strict: bool,
}

#[derive(Clone)]
struct Start {
    words: Vec<String>,
    /// The last word is a subcommand too, as `tool` is in `cargo tool`.
    keeps_last: bool,
}

impl Start {
    fn new(text: &str, keeps_last: bool) -> Self {
        let words = text.split_whitespace().map(str::to_owned).collect();
        Self { words, keeps_last }
    }
}

/// One use of the program.
pub(crate) struct Call<'a> {
    /// From the program's name to its last argument.
    pub(crate) span: Range<usize>,
    pub(crate) arguments: &'a [Word],
    /// More arguments are added when it runs, as by `xargs`.
    pub(crate) is_open: bool,
}

impl Call<'_> {
    /// Whether it only names the program, as `tool` and `tool 1.2.0` do in prose.
    pub(crate) fn is_mention(&self, kind: Kind) -> bool {
        let first = self.arguments.first().map(|word| word.text.as_str());
        let is_version = |word: &str| {
            let number = word.strip_prefix('v').unwrap_or(word);
            number.starts_with(|first: char| first.is_ascii_digit()) && number.contains('.')
        };
        let is_only_name =
            first.is_none_or(|word| word.starts_with(UNKNOWN) && self.arguments.len() == 1);
        (matches!(kind, Kind::Span | Kind::Unlabelled) && first.is_some_and(is_version))
            || (is_only_name && matches!(kind, Kind::Span | Kind::Rule))
    }

    /// Whether it is more than a mention. The name alone is, in "Run `tool`."
    pub(crate) fn is_use(&self, kind: Kind, stance: impl Fn() -> Stance) -> bool {
        !self.is_mention(kind) || (self.arguments.is_empty() && stance() == Stance::Run)
    }

    /// Whether the words from an offset on are those of `tool is up to date` or `tool list timed out`.
    pub(crate) fn is_english(&self, from: usize) -> bool {
        const SMALL_WORDS: &[&str] = &[
            "after", "and", "are", "by", "can", "does", "for", "has", "in", "is", "not", "of",
            "the", "to", "was", "will", "with",
        ];
        let is_english = |word: &Word| {
            let text = word.text.as_str();
            let is_clause_end = text.strip_suffix(['.', ',', ':', '!']).is_some_and(is_name);
            SMALL_WORDS.contains(&text) || text.ends_with("ed") || is_clause_end
        };
        let mut rest = self.arguments.iter().filter(|word| word.span.start >= from);
        rest.clone().any(is_english) && !rest.any(|word| word.text.starts_with(['-', '<', '[']))
    }
}

impl Program {
    pub(crate) fn new(command: &clap::Command) -> Self {
        let name = command.get_bin_name().unwrap_or(command.get_name());
        let subcommands = || command.get_subcommands().map(clap::Command::get_name);
        let start = Start::new;
        let mut starts = Vec::new();
        for name in [name, command.get_name()] {
            if name == "cargo" {
                // A plugin of Cargo calls itself so, and has no say over `cargo build`.
                starts.extend(subcommands().map(|word| start(&format!("cargo {word}"), true)));
            } else if command.is_multicall_set() {
                starts.extend(subcommands().map(|word| start(word, true)));
            } else {
                starts.push(start(name, false));
                if let Some((host @ ("cargo" | "git"), plugin)) = name.split_once('-') {
                    // Cargo hands a plugin its own name as the first argument, and Git does not.
                    let keeps_last = host == "cargo" && subcommands().any(|word| word == plugin);
                    starts.push(start(&format!("{host} {plugin}"), keeps_last));
                }
            }
        }
        starts.retain(|start| !start.words.is_empty());
        Self {
            name: name.to_owned(),
            binaries: vec![name.replace(' ', "-"), command.get_name().to_owned()],
            starts,
            is_strict: true,
        }
    }

    /// A program that is known only by its name.
    pub(crate) fn named(name: &str) -> Self {
        let mut starts = vec![Start::new(name, false)];
        if let Some((host @ ("cargo" | "git"), plugin)) = name.split_once('-') {
            starts.push(Start::new(&format!("{host} {plugin}"), false));
        }
        for start in &mut starts {
            start
                .words
                .iter_mut()
                .for_each(|word| *word = file_name(word).to_owned());
        }
        starts.retain(|start| !start.words.is_empty());
        Self {
            name: name.to_owned(),
            binaries: vec![name.replace(' ', "-")],
            starts,
            is_strict: true,
        }
    }

    /// Every simple command of a snippet, or where it nests too deeply.
    pub(crate) fn commands(&self, snippet: &Snippet) -> Result<Vec<Simple>, usize> {
        let is_program = |word: &str| self.is_named(word);
        let dialect = match snippet.kind {
            Kind::Script => Dialect::Script,
            _ => Dialect::Example(&is_program),
        };
        shell::commands(&snippet.text, dialect)
    }

    /// Whether this word can start a use of the program.
    pub(crate) fn is_named(&self, word: &str) -> bool {
        let name = self.program_in(word);
        self.starts.iter().any(|start| start.words[0] == name)
    }

    /// `tool` of `./tool`, and of a package such as `@scope/tool@1.2` or `tool==1.2`.
    fn program_in<'a>(&self, word: &'a str) -> &'a str {
        let name = file_name(word);
        let versioned = name.split_once('@').or_else(|| name.split_once("=="));
        let is_version = |version: &str| {
            matches!(version, "latest" | "next")
                || version.starts_with(|first: char| !first.is_alphabetic())
        };
        match versioned {
            Some((name, version)) if self.is_strict && is_version(version) => name,
            _ => name,
        }
    }

    pub(crate) fn call<'a>(&self, words: &'a [Word]) -> Option<Call<'a>> {
        let (prefix, words) = words.split_at(self.prefix(words)?);
        let arguments = self
            .after_name(words)
            .or_else(|| self.after_cargo_run(words))?;
        // `tool = "1.0"` is a line of a manifest.
        if arguments.first().is_some_and(|word| word.text == "=") {
            return None;
        }
        Some(Call {
            span: words.first()?.span.start..words.last()?.span.end,
            arguments,
            is_open: prefix.iter().any(|word| word.text == "xargs"),
        })
    }

    /// How many words stand before the command's name: keywords, assignments and wrappers.
    fn prefix(&self, words: &[Word]) -> Option<usize> {
        let (mut wrapper, mut previous) = ("", "");
        for (index, word) in words.iter().enumerate() {
            let text = word.text.as_str();
            if wrapper == "command" && matches!(text, "-v" | "-V") {
                return None;
            }
            let is_ours = self.is_named(text) || text == "cargo";
            let is_user = matches!(previous, "-u" | "-g")
                || (self.is_strict && NAMING.contains(&previous) && wrapper != "time");
            let next = words.get(index + 1).map_or("", |word| word.text.as_str());
            let launches = |launcher: &&str| match launcher.split_once(' ') {
                Some(pair) => pair == (text, next) || pair == (previous, text),
                None => *launcher == text,
            };
            let is_wrapper =
                WRAPPERS.contains(&text) || (self.is_strict && LAUNCHERS.iter().any(launches));
            let is_option = !wrapper.is_empty()
                && (text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
                    || is_user
                    || (previous.starts_with('-') && !is_ours));
            if is_wrapper && !is_ours {
                wrapper = text;
            } else if !is_option && (is_ours || !is_assignment(text)) && !KEYWORDS.contains(&text) {
                return Some(index);
            }
            previous = text;
        }
        None
    }

    fn after_name<'a>(&self, words: &'a [Word]) -> Option<&'a [Word]> {
        self.starts.iter().find_map(|start| {
            let (first, others) = words.get(..start.words.len())?.split_first()?;
            let others = others.iter().map(|word| &word.text);
            let is_start =
                self.program_in(&first.text) == start.words[0] && others.eq(&start.words[1..]);
            is_start.then(|| &words[start.words.len() - usize::from(start.keeps_last)..])
        })
    }

    /// The words after `cargo run [OPTIONS] --`, unless the options name another program.
    fn after_cargo_run<'a>(&self, words: &'a [Word]) -> Option<&'a [Word]> {
        let end = words.iter().position(|word| word.text == "--")?;
        let cargo: Vec<&str> = words[..end]
            .iter()
            .flat_map(|word| word.text.splitn(2, '='))
            .filter(|text| !text.starts_with('+'))
            .collect();
        let verb = cargo.iter().skip(1).find(|text| !text.starts_with('-'));
        if cargo.first() != Some(&"cargo") || !matches!(verb, Some(&"run" | &"r")) {
            return None;
        }
        let value = |options: &[&str]| {
            let pair = cargo.windows(2).find(|pair| options.contains(&pair[0]))?;
            Some(pair[1])
        };
        let is_binary = |name: &str| self.binaries.iter().any(|binary| binary == name);
        let is_ours = match (value(&["--bin", "--example"]), value(&["-p", "--package"])) {
            (Some(binary), _) => is_binary(binary),
            (None, Some(package)) => {
                is_binary(package) || package.strip_suffix("-cli").is_some_and(is_binary)
            }
            (None, None) => value(&["--manifest-path"]).is_none(),
        };
        is_ours.then(|| &words[end + 1..])
    }
}

/// `tool` of `./target/debug/tool.exe`. `/tool` stays whole: it calls a skill.
fn file_name(path: &str) -> &str {
    let name = match path.rsplit_once('/') {
        Some((folder, name)) if !folder.is_empty() && !folder.contains(['=', ':']) => name,
        _ => path,
    };
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Whether a word is written as subcommands are.
pub(crate) fn is_name(word: &str) -> bool {
    let is_letter =
        |letter: char| letter.is_lowercase() || letter.is_ascii_digit() || letter == '-';
    word.starts_with(char::is_lowercase) && word.chars().all(is_letter)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        !name.is_empty() && name.chars().all(is_name)
    })
}
