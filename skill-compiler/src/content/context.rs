//! What the words around a path say of it.

use super::documents::Document;
use super::mentions::{Mention, Start};

/// How many characters to read on either side.
const REACH: usize = 160;

const SHELLS: &str = "! bash sh shell zsh console terminal powershell pwsh ps1 cmd bat";
/// "Examples are in x" points to a file, and "Example: x" does not.
const LEAD_INS: [&str; 7] = [
    "e.g.",
    "for example",
    "example:",
    "examples:",
    "example**:",
    "examples**:",
    "example,",
];
const EXAMPLE: &str =
    "eg instance like such suppose imagine hypothetical bad good wrong 例 例如 如";
const MAKING: &str = "add adds append cache create created creates creating generate generated \
    generates output outputs produce produces put save saved saves store stored stores write writes \
    writing written mkdir touch tee o out scaffold scaffolds emit emits new";
const MOVING: &str = "move copy rename extract extracted split";
const DOUBT: &str = "if optional optionally no not never removed deleted deprecated legacy old";
const OTHERS: &str = "your its their project projects repo repository workspace codebase upstream \
    checkout plugin 技能的 スキルの";
const READING: &str = "see read consult refer load follow open reference";
const RUNNING: &str = "run runs running execute executes invoke call";
/// Flags whose value comes with a skill, and is no sample.
const SHIPPED: &str = "template schema style theme font rules css";
const CONDITIONS: [&str; 5] = [
    "if present",
    "if it exists",
    "if available",
    "exists",
    "optional",
];
const PLANS: [&str; 6] = [
    "gitignored",
    "future)",
    "planned)",
    "(coming",
    "to be written",
    "to be created",
];
/// Words for the other project that a file was taken from, or lies in.
const SOURCES: &str = "ported upstream checkout";

pub(super) struct Context<'a> {
    /// The text up to the path: its paragraph in prose, and else its line.
    passage: &'a str,
    /// Its line up to the path, and the rest of that line.
    before: &'a str,
    after: &'a str,
    /// The line above, and the next one below that is not blank.
    above: &'a str,
    below: &'a str,
    /// The words of its sentence up to the path, the nearest first, in lower case.
    words: Vec<String>,
    is_shell_script: bool,
    /// Whether it is in a comment: of the Markdown, of its frontmatter, or of some code.
    pub(super) is_comment: bool,
    pub(super) setting: Setting,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Prose,
    Span,
    /// A block of shell commands.
    Commands,
    /// A block that names no language.
    Plain,
    /// A block of some other language.
    Listing,
}

/// Whether a list of words with blanks between them holds this one.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

impl<'a> Context<'a> {
    pub(super) fn new(document: &'a Document<'_>, mention: &Mention) -> Self {
        let (text, span) = (&*document.text, &mention.span);
        let language = match document.is_markdown {
            true => document
                .code_at(span.start)
                .map(|code| code.language.as_deref()),
            false => Some(Some("source")),
        };
        let setting = match language {
            None => Setting::Prose,
            Some(None) => Setting::Span,
            Some(Some("" | "text" | "txt")) => Setting::Plain,
            Some(Some(language)) if is_among(language, SHELLS) => Setting::Commands,
            Some(Some(_)) => Setting::Listing,
        };
        let first = text[..span.start].char_indices().nth_back(REACH);
        let mut near = &text[first.map_or(0, |(at, _)| at)..span.start];
        if mention.start == Start::Skill {
            // The name for the skill's folder is part of the path.
            near =
                near.trim_end_matches(|mark: char| !mark.is_whitespace() && !"`(=".contains(mark));
        }
        let rest = &text[span.end..];
        let rest = rest
            .char_indices()
            .nth(REACH)
            .map_or(rest, |(at, _)| &rest[..at]);
        let (above, before) = near.rsplit_once('\n').unwrap_or(("", near));
        let (after, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let is_marker = |first: char| "-*#|>".contains(first) || first.is_ascii_digit();
        let is_wrapped = matches!(setting, Setting::Prose | Setting::Span)
            && !before.trim_start().starts_with(is_marker);
        let start = ["\n\n", "\n\r\n"]
            .iter()
            .filter_map(|blank| near.rfind(blank))
            .max();
        let passage = if is_wrapped {
            &near[start.unwrap_or(0)..]
        } else {
            before
        };
        let has_comments = span.start < document.body
            || setting == Setting::Commands
            || (setting == Setting::Listing && !matches!(language, Some(Some("md" | "markdown"))));
        let is_comment = match has_comments {
            true => ends_in_comment(before),
            false => before.starts_with("[//]:") || before.starts_with("[comment]:"),
        };
        Self {
            is_comment: is_comment
                || (document.is_markdown && document.comment_at(span.start).is_some()),
            passage,
            before,
            after: after.trim_end(),
            above: above.trim_end(),
            below: below.trim_start(),
            words: words(passage),
            is_shell_script: mention.path.ends_with(".sh"),
            setting,
        }
    }

    fn has_word(&self, within: usize, list: &str) -> bool {
        self.words
            .iter()
            .take(within)
            .any(|word| is_among(word, list))
    }

    /// Whether it is the value of a flag in a command, which is mostly made up.
    pub(super) fn is_sample_input(&self) -> bool {
        let flag = self.before.split_whitespace().next_back();
        !self.is_prose()
            && flag
                .and_then(|flag| flag.strip_prefix("--"))
                .is_some_and(|name| !is_among(name, SHIPPED))
    }

    /// Whether its command passes this value to a flag.
    pub(super) fn takes_argument(&self, value: &str) -> bool {
        let words: Vec<&str> = self.after.split_whitespace().collect();
        words
            .windows(2)
            .any(|pair| pair[0].starts_with("--") && pair[1] == value)
    }

    /// Whether the rest of its line holds this text.
    pub(super) fn is_beside(&self, text: &str) -> bool {
        self.before.contains(text) || self.after.contains(text)
    }

    /// Whether code uses it only for want of another value.
    pub(super) fn is_fallback(&self) -> bool {
        [" or ", "||", ":-", "default=", "environ", "getenv"]
            .iter()
            .any(|sign| self.before.contains(sign))
    }

    /// Whether its line is a statement with no indent, as that of a constant is.
    pub(super) fn is_at_top(&self) -> bool {
        self.before.starts_with(char::is_alphabetic)
    }

    pub(super) fn is_prose(&self) -> bool {
        matches!(self.setting, Setting::Prose | Setting::Span)
    }

    /// Whether it is a value in some program or configuration that is being shown.
    pub(super) fn is_listing(&self) -> bool {
        self.setting == Setting::Listing && !self.is_read()
    }

    /// Whether it is a link's label or target, which the lints for links judge.
    pub(super) fn is_in_link(&self) -> bool {
        let before = self.before.trim_end_matches(['<', ' ']);
        let label_end = self.after.find("](").map(|end| &self.after[..end]);
        before.ends_with("](")
            || before.ends_with("]:")
            || label_end.is_some_and(|rest| !rest.contains('['))
    }

    /// Whether the reader is sent to it.
    pub(super) fn is_read(&self) -> bool {
        let mut words = self.words.iter();
        let verb = words.find(|word| !is_among(word, "the to also file in and or"));
        verb.is_some_and(|verb| is_among(verb, READING))
    }

    /// Whether the reader is told to run it, or it stands among commands.
    pub(super) fn is_run(&self) -> bool {
        self.setting == Setting::Commands || self.has_word(3, RUNNING)
    }

    /// Whether an interpreter is given it to run.
    pub(super) fn is_interpreted(&self) -> bool {
        let mut words = self.before.trim_end_matches(['"', '\'']).rsplit([' ', '`']);
        let last = words.nth(1);
        last.is_some_and(|word| is_among(word, "sh bash source python python3 node run"))
    }

    /// Whether it is an item of a list, under a line that announces examples or plans, or tells to make it.
    pub(super) fn is_announced(&self) -> bool {
        let mut above = self.above.lines().rev().map(str::trim);
        let lead = above.find(|line| !line.is_empty() && !line.starts_with("- "));
        let lead = lead.unwrap_or_default().to_lowercase();
        let mut words = lead.trim_matches([':', '*', ' ']).rsplit(' ');
        let label = words.next().unwrap_or_default();
        let is_examples = is_among(label, "examples future planned") && !lead.starts_with('#');
        (is_examples && self.is_entry())
            || (lead.starts_with("create ") && self.has_word(1, "location"))
    }

    /// Whether the text shows it as an example, or as what not to write.
    pub(super) fn is_example(&self) -> bool {
        self.has_word(usize::MAX, EXAMPLE)
            || self.has_word(6, "never avoid don't")
            || self.before.contains(['❌', '✗'])
            || self.after.contains('→')
    }

    /// Whether it is cited, as one cites a document that is at hand.
    pub(super) fn is_cited(&self) -> bool {
        let after = self.after.trim_start_matches(['`', '*', ' ']);
        let place = after
            .strip_prefix("in this ")
            .or_else(|| after.strip_prefix("from this "))
            .and_then(|rest| rest.split([' ', '.', ',']).next());
        (self.is_read() && self.has_word(3, "see refer consult"))
            || matches!(place, Some("directory" | "folder" | "skill"))
    }

    /// Whether it is what an item of a list or a cell of a table is about.
    pub(super) fn is_entry(&self) -> bool {
        let before = self.before.trim_end_matches(['`', '*', ' ']);
        matches!(before.trim_start(), "-" | "") || before.ends_with('|')
    }

    /// Whether it is in words that someone else would write, or the subject of a remark.
    pub(super) fn is_only_spoken_of(&self) -> bool {
        let after = self.after.trim_start_matches(['`', '*']);
        let is_quoted = self.passage.matches('"').count() % 2 == 1 && !self.before.ends_with('"');
        is_quoted || after.starts_with("'s ") || after.starts_with(" vs")
    }

    /// Whether it is an aside in brackets, which does not send the reader to it.
    pub(super) fn is_aside(&self) -> bool {
        self.is_prose() && self.passage.rfind('(') > self.passage.rfind(')') && !self.is_read()
    }

    /// Whether it is in a drawing of some folder, or in a list of things to do.
    pub(super) fn is_sketched(&self) -> bool {
        self.before.contains("── ") || self.before.trim_start().starts_with("- [ ]")
    }

    pub(super) fn points_to_it(&self) -> bool {
        self.is_prose() && (self.is_read() || self.is_entry())
    }

    /// Whether the text shows it as an example, makes it, doubts that it is there, or says that it
    /// is someone else's.
    pub(super) fn disowns(&self) -> bool {
        let after = self
            .after
            .trim_start_matches(['`', '*', '"', ' ', '('])
            .to_lowercase();
        let is_unreal =
            self.has_word(usize::MAX, EXAMPLE) || self.has_word(2, DOUBT) || self.is_made();
        (is_unreal && !self.is_read())
            || CONDITIONS.iter().any(|words| after.starts_with(words))
            || PLANS.iter().any(|words| after.contains(words))
            || self.has_word(12, SOURCES)
            || self.is_caption()
            || self.is_others(&after)
    }

    /// Whether it is the title of a block that shows the whole file.
    fn is_caption(&self) -> bool {
        let marks = ['*', '#', '`', ' ', ':'];
        let language = self.below.strip_prefix("```");
        if !self.is_prose() {
            return matches!(self.before.trim(), "#" | "//") && self.after.is_empty();
        }
        matches!(self.before.trim_matches(marks), "" | "File")
            && self.after.trim_matches(marks).is_empty()
            && language.is_some_and(|rest| {
                rest.starts_with(char::is_alphabetic) && !rest.starts_with("bash")
            })
    }

    fn is_others(&self, after: &str) -> bool {
        let next = after.split(|mark: char| !mark.is_alphanumeric());
        let next: Vec<&str> = next.filter(|word| !word.is_empty()).take(6).collect();
        let is_placed = next
            .first()
            .is_some_and(|word| is_among(word, "in from of at under inside"))
            && next
                .iter()
                .any(|word| is_among(word, OTHERS) || *word == "skill")
            && !next.contains(&"this");
        let is_possessed = self.words.iter().take(2).any(|word| word.ends_with("'s"));
        let is_owned = (is_possessed || self.has_word(3, OTHERS)) && !self.has_word(4, "this");
        is_placed || is_owned
    }

    /// Whether the text says to write it.
    pub(super) fn is_made(&self) -> bool {
        let before = self.before.trim_end_matches(['"', ' ']);
        let is_redirected =
            self.setting != Setting::Prose && (before.ends_with(" >") || before.ends_with(">>"));
        let is_destination = self.has_word(1, "to as into")
            && (self.has_word(6, MAKING) || self.has_word(6, MOVING));
        let is_place = self.has_word(1, "in at") && self.has_word(4, MAKING);
        let is_object = self.has_word(1, MAKING)
            || (self.has_word(1, "a an the file") && self.has_word(3, MAKING));
        let is_labelled = before.trim_end_matches(['`', '*', ' ']).ends_with(':')
            && self.has_word(2, "create write save");
        is_labelled || is_redirected || is_destination || is_place || is_object
    }

    /// Whether it stands as the program of a command. `says_where` is for `./x` and its like.
    pub(super) fn is_program(&self, says_where: bool) -> bool {
        let lead = self.before.trim_end_matches('"').trim_end();
        let follows_operator = ["&&", "||", ";", "$(", "$"]
            .iter()
            .any(|mark| lead.ends_with(mark));
        let operand = self
            .after
            .trim_start_matches('"')
            .strip_prefix(' ')
            .unwrap_or_default();
        let has_operand = operand.starts_with(|first: char| {
            "-<\"'$[./\\".contains(first) || first.is_ascii_alphanumeric()
        }) && !operand.starts_with("- ");
        let is_told = self.has_word(2, RUNNING) && !self.has_word(2, "to");
        match self.setting {
            _ if self.above.ends_with('\\') => false,
            Setting::Commands => {
                follows_operator || (lead.is_empty() && (says_where || has_operand))
            }
            Setting::Plain => {
                follows_operator
                    || (lead.is_empty() && says_where && (has_operand || self.after.is_empty()))
            }
            Setting::Span if !lead.ends_with('`') => follows_operator,
            Setting::Span if says_where => has_operand || is_told || lead.ends_with("!`"),
            Setting::Span => {
                is_told && (has_operand || (self.is_shell_script && self.has_word(1, "run")))
            }
            Setting::Prose => says_where && self.has_word(1, RUNNING),
            Setting::Listing => false,
        }
    }
}

/// Whether a comment starts in this start of a line of code.
fn ends_in_comment(code: &str) -> bool {
    let code = code.trim_start();
    let starts = ["#", "//", "/*", "* ", "-- "]
        .iter()
        .any(|mark| code.starts_with(mark));
    (starts && !code.starts_with("#!")) || code.contains(" # ") || code.contains(" // ")
}

/// The words of a passage's last sentence, from its end. Other paths are left out.
pub(crate) fn words(passage: &str) -> Vec<String> {
    let mut text = passage
        .to_lowercase()
        .replace(['\r', '\n'], " ")
        .replace('’', "'");
    for lead_in in LEAD_INS {
        text = text.replace(lead_in, " eg ");
    }
    let sentence = text.rsplit(". ").next().unwrap_or_default();
    let words = sentence.rsplit(|mark: char| !mark.is_alphanumeric() && !"'/._".contains(mark));
    let words = words.filter(|word| !word.is_empty() && !word.contains(['/', '.']));
    words.map(str::to_owned).collect()
}
