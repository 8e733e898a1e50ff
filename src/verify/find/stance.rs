//! Whether a skill tells the agent to run a command, or warns it not to.
//!
//! This reads English by a few of its words. Where it is unsure it leans to a warning, since a
//! missed fault costs less than a false one.

use super::prose::{CODE, Prose, is, words};
use super::{Code, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stance {
    /// "Never run `x`", or a rule that denies it.
    Warned,
    /// "`x` adds a note".
    Named,
    /// "Use `x`", where it may be only the start of what to type.
    Told,
    /// "Run `x`.", or a line of a fence or a script.
    Run,
}

const VERBS: &str = "call calling execute executing invoke invoking issue launch launching open \
    pass passing prefer run running start starting try type use using";
/// What may stand between a verb or a "not" and the command.
const FILLERS: &str = "` ( ) a again an and any bare be command commands directly either ever flag \
    following just like of or nor plain simply subcommand subcommands that the them these this \
    those to tool tools via with yourself";
const LABELS: &str = "anti-pattern anti-patterns avoid bad banned broken deprecated disallowed \
    don'ts forbidden incorrect obsolete off-limits prohibited removed unsupported wrong";
const CONDITIONS: &str =
    "after because before if once since unless until when whenever where while";
const PEOPLE: &str = "human humans operator people person user users";

impl Prose {
    /// The stance at an offset. `code` is all that the file has.
    pub(crate) fn stance(&self, at: usize, code: &[Code], format: Format) -> Stance {
        let found = code.get(code.partition_point(|code| code.range.end <= at));
        match found.filter(|code| code.range.start <= at) {
            _ if format != Format::Markdown => Stance::Run,
            Some(block) if block.language.is_some() => self.in_block(block, at),
            Some(span) => self.in_sentence(span.range.start, span.range.end),
            None => self.in_sentence(at, at),
        }
    }

    fn in_block(&self, block: &Code, at: usize) -> Stance {
        let split = block.text.split_at_checked(at.saturating_sub(block.start));
        let (before, after) = split.unwrap_or_default();
        let near = |line: &str| words(&line.chars().take(200).collect::<String>());
        let line: String = after
            .chars()
            .take(400)
            .take_while(|&it| it != '\n')
            .collect();
        let beside = line.split_once(" #").map(|(_, comment)| near(comment));
        let before: Vec<char> = before.chars().rev().take(600).collect();
        let before: String = before.into_iter().rev().collect();
        let above = before.rsplit('\n').skip(1).map(str::trim);
        let mut above = above.take_while(|line| !line.is_empty());
        let above = above.find(|line| line.starts_with('#')).map(near);
        let lead_in = self.lead_in(block.range.start, false);
        let lead_in = lead_in.map(|range| self.words(range));
        let is_mended = |words: &Vec<String>| {
            let praise = "better correct do good instead right";
            words.first().is_some_and(|word| is(praise, word)) && !is_warning(words)
        };
        // The nearest remark that takes a side decides.
        let mut remarks = [beside, above, lead_in].into_iter().flatten();
        match remarks.find(|words| is_warning(words) || is_mended(words)) {
            Some(words) if is_warning(&words) => Stance::Warned,
            _ => Stance::Run,
        }
    }

    fn in_sentence(&self, start: usize, end: usize) -> Stance {
        let paragraph = self.paragraph(start);
        let before = self.words(paragraph.start..start);
        let after = self.words(end..paragraph.end);
        let sentence = last_sentence(&before);
        let verb = sentence
            .iter()
            .rev()
            .find(|word| !is(FILLERS, word) && !is(", :", word));
        let is_told = verb.is_some_and(|verb| is(VERBS, verb))
            || sentence.last().is_some_and(|word| is("via with", word));

        let continues_lead_in = self.is_listed(&paragraph)
            && (before.iter()).all(|word| is(FILLERS, word) || is(VERBS, word) || word.len() < 2);
        let lead_in = continues_lead_in.then(|| self.lead_in(paragraph.start, true));
        let lead_in = lead_in.flatten().map(|range| self.words(range));
        let title = self.column_title(paragraph.start, start);
        // A table of old and new has its warning for one column only.
        let is_later_cell = title.is_some() && before.iter().any(|word| word == CODE);
        let above = [title, lead_in.filter(|_| !is_later_cell)];
        let is_remedy = is_told
            && after.first().is_some_and(|word| word == "instead")
            && after.get(1).is_none_or(|word| word != "of");
        // "Running `x` is forbidden" tells no one to run it.
        let is_subject = matches!(sentence, [verb, ..] if verb.ends_with("ing") && is(VERBS, verb));
        if (is_negated(sentence) && !is_remedy)
            || above.iter().flatten().any(|words| is_warning(words))
            || self.text()[..start].ends_with("~~")
            || ((!is_told || is_subject) && is_disowned(&after))
        {
            return Stance::Warned;
        }
        let goes_on = "against followed for from on passing plus using with without ` (";
        let is_whole = verb.is_some_and(|verb| is("execute run", verb))
            && after.first().is_none_or(|word| !is(goes_on, word));
        match (is_told, is_whole) {
            (_, true) => Stance::Run,
            (true, _) => Stance::Told,
            _ => Stance::Named,
        }
    }
}

fn last_sentence(words: &[String]) -> &[String] {
    words.rsplit(|word| word == ".").next().unwrap_or_default()
}

/// How a word at `at` denies what follows it, if it does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Denial {
    /// "Never", "do not", "ask the user to": up to the end of the clause.
    Clause,
    /// "Not", "instead of", "the deprecated": only what comes next.
    Next,
}

fn denial(words: &[String], at: usize) -> Option<Denial> {
    let word = |index: Option<usize>| words.get(index?).map(String::as_str);
    let [previous, next, then] = [at.checked_sub(1), Some(at + 1), Some(at + 2)]
        .map(|index| word(index).unwrap_or_default());
    let own = words[at].as_str();
    let forbids = "can't cannot don't dont mustn't never refrain shouldn't";
    let is_delegated = is(PEOPLE, own)
        && ((is(VERBS, next) && previous == "the")
            || (is("can may must should to will", next) && is(VERBS, then)));
    if is("fail forget hesitate just omit only skip", next) {
        None
    } else if is(forbids, own)
        || (own == "not" && is("can do may must shall should", previous))
        || (own == "no" && is("circumstance circumstances need", next))
        || (is("avoid avoiding", own) && (previous != "to" || is(VERBS, next)))
        || (previous, own) == ("stay", "away")
        || is_delegated
    {
        Some(Denial::Clause)
    } else {
        let is_other = is(
            "formerly legacy neither no not old replaces unlike without",
            own,
        ) || (is(LABELS, own) && !is("by via with", next))
            || own.ends_with("n't")
            || matches!(
                (previous, own),
                ("instead", "of") | ("rather", "than") | (CODE, "over")
            );
        is_other.then_some(Denial::Next)
    }
}

/// A denial that is still in force, and what has come since.
#[derive(Clone, Copy)]
struct Denied {
    denial: Denial,
    /// It is "never run" or "avoid", so a colon may bring the commands that it means.
    is_of_running: bool,
    is_in_brackets: bool,
    has_object: bool,
    has_paused: bool,
}

/// Whether the start of a sentence denies what comes after it.
fn is_negated(words: &[String]) -> bool {
    let mut denied: Option<Denied> = None;
    let (mut in_condition, mut in_brackets) = (false, false);
    for (at, word) in words.iter().enumerate() {
        let word = word.as_str();
        let previous = at.checked_sub(1).map_or("", |at| words[at].as_str());
        let next = words.get(at + 1).map_or("", String::as_str);
        let is_turn =
            is("always but correct otherwise so then", word) || (word == "instead" && next != "of");
        in_brackets = word == "(" || (in_brackets && word != ")");
        in_condition &= !is(", : )", word);
        if word == "without" && (denied.is_some() || (at == 0 && next == CODE)) {
            denied = None;
        } else if let Some(denial) = denial(words, at) {
            let goes_on = denied.is_some_and(|it| it.denial == Denial::Clause);
            denied = Some(Denied {
                denial: if in_condition {
                    Denial::Next
                } else if goes_on {
                    Denial::Clause
                } else {
                    denial
                },
                is_of_running: is(VERBS, next) || word.starts_with("avoid") || next == "do",
                is_in_brackets: in_brackets,
                has_object: false,
                has_paused: false,
            });
        } else if is_turn || (is(CONDITIONS, word) && previous != ",") {
            (denied, in_condition) = (None, !is_turn);
        } else {
            denied = denied.and_then(|denied| denied.after(previous, word));
        }
    }
    denied.is_some()
}

impl Denied {
    /// What is left of it after one more word.
    fn after(mut self, previous: &str, word: &str) -> Option<Self> {
        let is_narrow = self.denial == Denial::Next;
        let ends = match word {
            ")" => is_narrow || self.is_in_brackets,
            ":" => self.has_object && (is_narrow || !self.is_of_running),
            "," | "(" => self.has_object && is_narrow && previous != CODE,
            // "Don't guess, run", but not "never open, launch or run".
            _ if is(VERBS, word) => {
                self.has_object && (self.has_paused || is_narrow) && !is("or nor", previous)
            }
            _ => is_narrow && !is(FILLERS, word) && word != "longer",
        };
        // "Never, for any reason, run" has no object before its pause.
        let is_object = !is(FILLERS, word) && !is(VERBS, word) && !self.has_paused;
        self.has_object |=
            word == CODE || (is_object && !is(", : circumstance circumstances longer", word));
        self.has_paused = is(", : ( )", word) || (self.has_paused && !is(VERBS, word));
        (!ends).then_some(self)
    }
}

/// Whether a heading, a comment or a lead-in warns of whatever stands under it: "Never run these:",
/// "WRONG" or "Commands to avoid", but not "Do not count by hand:".
fn is_warning(words: &[String]) -> bool {
    let end = words.iter().rposition(|word| !is(". , :", word));
    let words = last_sentence(&words[..end.map_or(0, |end| end + 1)]);
    let is_open = |at: usize| {
        let mut rest = words[at + 1..].iter().map(String::as_str);
        let object = rest.find(|word| !is(FILLERS, word) && !is(VERBS, word) && *word != "do");
        object.is_none_or(|word| {
            is(
                ", : as from in since because usage example examples called executed invoked used",
                word,
            )
        })
    };
    let warns = |at: usize| {
        // "See what would be removed:" is no label.
        let is_label =
            is(LABELS, &words[at]) && (at < 2 || !is("bad broken removed wrong", &words[at]));
        (denial(words, at) == Some(Denial::Clause) || is_label) && is_open(at)
    };
    (0..words.len()).rfind(|&at| warns(at)).is_some_and(|at| {
        let rest = &words[at..];
        let clause = rest
            .split(|word| is(", :", word))
            .next()
            .unwrap_or_default();
        let has_other_advice = rest[clause.len()..]
            .iter()
            .any(|word| is("instead run use", word));
        // "Do's and don'ts" is both, and in "if it is wrong, run" the word is a condition.
        let is_other = |word: &String| is(CONDITIONS, word) || is("and do's dos vs", word);
        !clause.iter().any(|word| word == CODE)
            && !has_other_advice
            && !words[..at].iter().any(is_other)
    })
}

/// Whether what follows a command disowns it: "is deprecated", or "opens a window. Never run it."
fn is_disowned(after: &[String]) -> bool {
    let siblings = after.iter().take_while(|word| is("` , . and nor or", word));
    let rest = &after[siblings.count()..];
    let sentences = rest.split_inclusive(|word| word == ".").take(2);
    let rest = &rest[..sentences.map(<[String]>::len).sum()];
    let beyond = if rest.iter().any(|word| word == CODE) {
        CODE
    } else {
        "."
    };
    let rest: Vec<&str> = rest
        .iter()
        .map(String::as_str)
        .take_while(|&word| word != CODE)
        .collect();
    let clause = rest.split(|&word| word == ".").next().unwrap_or_default();

    let links = "( , : are be been command flag has have is now strictly subcommand tool was were";
    let predicate = clause.iter().find(|word| !is(links, word));
    let is_gone = predicate.is_some_and(|word| {
        (is(LABELS, word) && *word != "avoid") || is("gone legacy renamed replaced retired", word)
    });
    let is_for_people = clause.windows(2).any(|pair| {
        (pair[0] == "for" && is("human humans people", pair[1])) || pair[1] == "human-only"
    });
    let is_refused = (0..rest.len()).any(|at| {
        let word = |offset: usize| rest.get(at + offset).copied().unwrap_or(beyond);
        let is_not = is("never not", word(0)) || word(0).ends_with("n't");
        let is_this = |word| is(". , : ) either it that them these this those", word);
        (is_not && is(VERBS, word(1)) && is_this(word(2)))
            || (is_not && is("allowed available exist permitted supported work", word(1)))
            || (is_not && word(1) == "be" && is("called executed invoked run used", word(2)))
            || (is_not && word(1) == "for" && is("agents you", word(2)))
            || (word(0) == "be" && word(1) == "avoided")
            || (word(0) == "avoid" && is_this(word(1)))
            || (word(0) == "no" && word(1) == "longer" && is("available exists works", word(2)))
    });
    is_gone || is_for_people || is_refused
}
