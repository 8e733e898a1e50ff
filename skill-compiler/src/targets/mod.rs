//! Checks a skill against the rules of the places that it is meant for.

mod agents;
mod commands;
mod fit;
mod placeholders;
mod stores;
mod target;

pub use self::fit::{Fitted, fit};
pub use self::stores::OPENAI_ZIP_BYTES;
pub use self::target::{Target, place};
use crate::File;
use crate::checked::Checked;
use crate::frontmatter;
use crate::frontmatter::split::{self, Sections};
use crate::frontmatter::yaml::Node;
use crate::libraries::sink;
use include_skill_format::check::Findings;
use include_skill_format::lint::Levels;
use include_skill_format::{Contents, Data};
use include_skill_format::{Resource, Value, fields};

/// Adds what each target would refuse or change.
pub(crate) fn check(report: &mut Checked, targets: &[Target]) {
    let Some(outline) = report.outline.clone().filter(|_| !targets.is_empty()) else {
        return;
    };
    let (source, files) = (outline.data().source, report.files.clone());
    // What is wrong with the frontmatter has been reported already.
    let Some((sections, tree)) = read(source, &mut sink(&Levels::default())) else {
        return;
    };
    let subject = Subject::new(source, &tree, sections.body, &files);
    report.find("SKILL.md", source, |findings| {
        for target in targets {
            subject.check(*target, findings);
        }
    });
    // Some targets share rules.
    report.diagnostics.dedup();
}

fn read(source: &str, findings: &mut Findings<'_>) -> Option<(Sections, Node)> {
    let sections = split::split(source, findings)?;
    let tree = frontmatter::read(source, sections.frontmatter.clone(), findings)?;
    Some((sections, tree))
}

/// A skill whose frontmatter could be read.
struct Subject<'a> {
    /// Its resources have their paths, and may lack their bytes.
    contents: Contents,
    tree: &'a Node,
    /// Where the text after the frontmatter starts.
    body: usize,
    files: &'a [File],
}

impl<'a> Subject<'a> {
    fn new(source: &str, tree: &'a Node, body: usize, files: &'a [File]) -> Self {
        let names = files.iter().map(|file| Resource::new(&*file.path, []));
        let (source, packed) = (source.to_owned(), tree.packed.clone());
        Self {
            contents: Contents::new(source, packed, body, names.collect()),
            tree,
            body,
            files,
        }
    }

    fn skill(&self) -> Data<'_> {
        self.contents.data()
    }

    fn check(&self, target: Target, findings: &mut Findings<'_>) {
        commands::check(self, target, findings);
        match target {
            Target::Claude | Target::OpenAi | Target::WellKnown => {
                stores::check(self, target, findings)
            }
            Target::Plugin => {
                stores::check(self, target, findings);
                agents::claude_code(self, target, findings);
            }
            Target::ClaudeCode => agents::claude_code(self, target, findings),
            _ => agents::other(self, target, findings),
        }
    }
}

/// The usual name of the field, if this entry limits what the skill may do or who may call it.
///
/// A value that is invalid counts, since its author meant to limit something.
fn restriction(key: &str, value: Value<'_>) -> Option<&'static str> {
    let field = crate::frontmatter::known::known_field(key)?;
    let has_entries = || {
        value
            .as_list()
            .is_none_or(|mut items| items.next().is_some())
            && value
                .as_map()
                .is_none_or(|mut entries| entries.next().is_some())
    };
    let restricts = match field {
        "allowed-tools" => true,
        "disallowed-tools" | "hooks" => has_entries(),
        "disable-model-invocation" => fields::flag(value) != Some(false),
        "user-invocable" => fields::flag(value) != Some(true),
        _ => false,
    };
    (restricts && !fields::is_unset(value)).then_some(field)
}
