//! A plugin folder, with the manifests of Agent Plugins 1.0.0 and of Claude Code.

use include_skill_format::error::error;
use serde::Serialize;

use super::output::{Packed, json_file};
use super::plugin_folder::{CLAUDE_MANIFEST, MANIFEST, SKILLS, with_record};
use crate::{Error, ErrorKind, Resource};

const SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

/// What a plugin's manifests say of it.
///
/// An empty text is left out, so the variables that Cargo sets can be passed as they are.
///
/// ```
/// use include_skill::pack::{Packer, Plugin};
/// use include_skill::{Skill, Target};
///
/// let plugin = Plugin::new(env!("CARGO_PKG_NAME"))
///     .version(env!("CARGO_PKG_VERSION"))
///     .description(env!("CARGO_PKG_DESCRIPTION"))
///     .author(env!("CARGO_PKG_AUTHORS"))
///     .homepage(env!("CARGO_PKG_HOMEPAGE"))
///     .repository(env!("CARGO_PKG_REPOSITORY"))
///     .license(env!("CARGO_PKG_LICENSE"))
///     .keywords(["tea"]);
///
/// let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
/// let pack = Packer::new(Target::Plugin).plugin(plugin).pack(tea)?;
/// let manifest = pack.files().iter().find(|file| file.path() == "plugin.json").unwrap();
/// assert!(manifest.text().unwrap().contains(env!("CARGO_PKG_VERSION")));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plugin(Manifest);

#[derive(Clone, Debug, Default, Serialize)]
struct Manifest {
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    schema: Option<&'static str>,
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<Author>,
    #[serde(skip_serializing_if = "String::is_empty")]
    homepage: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    repository: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    license: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keywords: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Author {
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    email: String,
}

impl Plugin {
    /// A plugin of this name. A crate's name will do: capitals are lowered, and `_` becomes `-`.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into().to_ascii_lowercase();
        let words: Vec<&str> = name
            .split(['-', '_'])
            .filter(|word| !word.is_empty())
            .collect();
        Self(Manifest {
            name: words.join("-"),
            ..Manifest::default()
        })
    }

    /// Sets the version, by which clients see that there is an update.
    #[must_use]
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.0.version = version.into();
        self
    }

    /// Sets the description.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.0.description = description.into().trim().to_owned();
        self
    }

    /// Sets the author, as `Name` or `Name <address>`. Of several with `:` between, the first counts.
    #[must_use]
    pub fn author(mut self, author: impl Into<String>) -> Self {
        let all = author.into();
        let first = all.split(':').next().unwrap_or_default();
        let (name, email) = first.split_once('<').unwrap_or((first, ""));
        let email = email.trim().trim_end_matches('>');
        // Claude Code wants a name, and some people give only an address.
        let name = [name.trim(), email]
            .into_iter()
            .find(|text| !text.is_empty());
        self.0.author = name.map(|name| Author {
            name: name.to_owned(),
            email: email.to_owned(),
        });
        self
    }

    /// Sets the URL of the home page.
    #[must_use]
    pub fn homepage(mut self, url: impl Into<String>) -> Self {
        self.0.homepage = url.into();
        self
    }

    /// Sets the URL of the repository.
    #[must_use]
    pub fn repository(mut self, url: impl Into<String>) -> Self {
        self.0.repository = url.into();
        self
    }

    /// Sets the licence, as an SPDX expression.
    #[must_use]
    pub fn license(mut self, license: impl Into<String>) -> Self {
        self.0.license = license.into();
        self
    }

    /// Sets the keywords.
    #[must_use]
    pub fn keywords(mut self, keywords: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.keywords = keywords.into_iter().map(Into::into).collect();
        self
    }

    pub(super) fn lay_out(&self, skills: &[Packed<'_>]) -> Result<Vec<Resource>, Error> {
        self.check_name()?;
        let portable = Manifest {
            schema: Some(SCHEMA),
            ..self.0.clone()
        };
        let mut files = vec![
            json_file(MANIFEST, &portable),
            json_file(CLAUDE_MANIFEST, &self.0),
        ];
        for Packed { skill, files: own } in skills {
            files.extend(own.iter().map(|file| {
                let path = format!("{SKILLS}/{}/{}", skill.name(), file.path());
                Resource::new(path, file.bytes()).executable(file.is_executable())
            }));
        }
        Ok(with_record(files))
    }

    fn check_name(&self) -> Result<(), Error> {
        let name = &self.0.name;
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if name.len() <= 64 && name.split(['-', '.']).all(is_word) {
            return Ok(());
        }
        let message = format!(
            "{name:?} cannot be a plugin's name, which is 1 to 64 of `a` to `z`, digits, and single inner hyphens or dots"
        );
        Err(error(ErrorKind::InvalidOption, message))
    }
}
