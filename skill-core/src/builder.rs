//! A skill made in code.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use include_skill_format::check::{self, Findings, Inventory, Tools};
use include_skill_format::error::if_any;
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::text::json;
use include_skill_format::value::Kind;
use include_skill_format::{Contents, Error, Resource, sort};

use crate::Skill;

/// YAML's limit on a key, quotes and escapes included.
const KEY_LENGTH: usize = 1024;

/// Makes a [`Skill`] in code. Start with [`Skill::builder`].
///
/// ```
/// # use include_skill::Skill;
/// let skill = Skill::builder("tea", "Brews tea.")
///     .instructions("Steep as [the table](times.md) says.")
///     .resource("times.md", "Green: 2 minutes")
///     .build()?;
/// assert_eq!(skill.resources().len(), 1);
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SkillBuilder {
    name: String,
    description: String,
    instructions: String,
    model: Option<String>,
    metadata: BTreeMap<String, String>,
    /// In the order that they were given.
    resources: Vec<Resource>,
}

impl Skill {
    /// Starts a skill made in code.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// assert_eq!(skill.name(), "tea");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn builder(name: impl Into<String>, description: impl Into<String>) -> SkillBuilder {
        SkillBuilder {
            name: name.into(),
            description: description.into(),
            instructions: String::new(),
            model: None,
            metadata: BTreeMap::new(),
            resources: Vec::new(),
        }
    }
}

impl SkillBuilder {
    /// Sets the Markdown instructions.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// assert_eq!(skill.instructions(), "Boil.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = instructions.into();
        self
    }

    /// Sets the `model` field: `provider/id`, a hint such as `haiku`, or `inherit`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").model("haiku").build()?;
    /// assert_eq!(skill.model(), Some("haiku"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.model = Some(model.into());
        self
    }

    /// Sets an entry of the `metadata` map.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").metadata("team", "kitchen").build()?;
    /// assert_eq!(skill.metadata().unwrap().to_json(), r#"{"team":"kitchen"}"#);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Adds a file that is not executable, in place of any earlier one at this path.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").resource("times.md", "3 minutes").build()?;
    /// assert!(skill.resource("times.md").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn resource(self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.resources([Resource::new(path, bytes)])
    }

    /// Adds files, each in place of any earlier one at its path.
    ///
    /// A file given here is kept even if a folder's walk would take it for junk or a secret.
    ///
    /// ```
    /// # use include_skill::{Resource, Skill};
    /// let script = Resource::new("boil.sh", "#!/bin/sh\n").executable(true);
    /// let skill = Skill::builder("tea", "Brews tea.").resources([script]).build()?;
    /// assert!(skill.resources()[0].is_executable());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn resources(mut self, files: impl IntoIterator<Item = impl Into<Resource>>) -> Self {
        self.resources.extend(files.into_iter().map(Into::into));
        self
    }

    /// Adds every resource of another skill. The bytes are not copied.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let tea = Skill::builder("tea", "Brews tea.").resource("times.md", "3").build()?;
    /// let chai = Skill::builder("chai", "Brews chai.").resources_of(&tea).build()?;
    /// assert_eq!(chai.resources(), tea.resources());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn resources_of(self, skill: &Skill) -> Self {
        self.resources(skill.resources())
    }

    /// Writes the skill's `SKILL.md`, and checks it as the macro would at the default lint levels.
    /// The answer is the same whichever features are on. No CommonMark parser is linked, so a doubtful
    /// link, such as one with an escape in its target, is passed over.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let error = Skill::builder("tea", "Brews tea.").instructions("[Times](times.md)").build();
    /// assert_eq!(error.unwrap_err().diagnostics()[0].rule(), "dead_link");
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid), with a diagnostic for every problem.
    #[inline]
    pub fn build(self) -> Result<Skill, Error> {
        let levels = Levels::default();
        let mut findings = Findings::new(&levels, &Tools::BUILT_IN);
        let Page { mut source, fields } = self.frontmatter(&mut findings);
        let body = source.len();
        source = format!("{source}\n{}\n", self.instructions.trim());

        let mut resources = latest(self.resources);
        // Among the paths, a stand-in makes a resource of this name a clash like any other.
        resources.push(Resource::new("SKILL.md", ""));
        check::paths(&mut resources, &mut findings);
        resources.retain(|file| file.path() != "SKILL.md");
        let sizes: Vec<_> = resources
            .iter()
            .map(|file| (file.path(), file.bytes().len() as u64))
            .collect();
        check::files(&sizes, source.len() as u64, &mut findings);

        if check::source_size(source.len() as u64, &mut findings)
            && check::no_nul(&source, &mut findings)
        {
            let paths = resources.iter().map(Resource::path).collect();
            let left_out = BTreeMap::new();
            let files = Inventory::new(paths, &left_out, &Tools::BUILT_IN);
            check::hidden_text(Lint::HiddenText, &source, &mut findings);
            check::body(&source, body, &[], Some(&files), &mut findings);
        }
        if_any(&findings.finish(Path::new(""), &source))?;
        Ok(Skill::new(Contents::new(source, fields, body, resources)))
    }

    #[inline]
    fn frontmatter(&self, findings: &mut Findings<'_>) -> Page {
        let mut page = Page {
            source: "---\n".to_owned(),
            fields: String::new(),
        };
        for (field, text) in [
            ("name", self.name.trim()),
            ("description", self.description.trim()),
        ] {
            let span = page.field(field, text);
            match field {
                _ if text.is_empty() => check::missing_field(field, "is empty", span, findings),
                "name" => check::name(text, span, findings),
                _ => check::length(field, text, span, findings),
            }
        }
        if let Some(model) = &self.model {
            page.field("model", model);
        }
        if !self.metadata.is_empty() {
            page.metadata(&self.metadata, findings);
        }
        check::frontmatter_size("---\n".len()..page.source.len(), findings);
        page.source.push_str("---\n");
        let entries = std::mem::take(&mut page.fields);
        Kind::Map.pack(&entries, &mut page.fields);
        page
    }
}

/// The last file that was given for each path.
#[inline]
fn latest(mut files: Vec<Resource>) -> Vec<Resource> {
    files.reverse();
    sort::by(&mut files, |a, b| a.path().cmp(b.path()));
    files.dedup_by(|a, b| a.path() == b.path());
    files
}

/// The frontmatter as YAML and as the packed value that reading that YAML gives.
struct Page {
    source: String,
    fields: String,
}

impl Page {
    #[inline]
    fn field(&mut self, key: &str, text: &str) -> Range<usize> {
        self.source.push_str(key);
        Kind::Plain.pack(key, &mut self.fields);
        Kind::Text.pack(text, &mut self.fields);
        self.value(text)
    }

    #[inline]
    fn metadata(&mut self, metadata: &BTreeMap<String, String>, findings: &mut Findings<'_>) {
        self.source.push_str("metadata:\n");
        let mut entries = String::new();
        for (key, text) in metadata {
            self.source.push_str("  ");
            let span = self.quoted(key);
            if self.source[span.clone()].chars().count() > KEY_LENGTH {
                let message = "a key of `metadata` is over 1,024 characters, which is YAML's limit";
                findings.add(Lint::LimitExceeded, span, message, "shorten the key");
            }
            self.value(text);
            Kind::Text.pack(key, &mut entries);
            Kind::Text.pack(text, &mut entries);
        }
        Kind::Plain.pack("metadata", &mut self.fields);
        Kind::Map.pack(&entries, &mut self.fields);
    }

    #[inline]
    fn value(&mut self, text: &str) -> Range<usize> {
        self.source.push_str(": ");
        let span = self.quoted(text);
        self.source.push('\n');
        span
    }

    /// A JSON string is also a YAML string.
    #[inline]
    fn quoted(&mut self, text: &str) -> Range<usize> {
        let start = self.source.len();
        json::write_string(text, &mut self.source);
        start..self.source.len()
    }
}
