//! The skills extension, and the `skill://NAME/PATH` resources that it points to.

use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use include_skill_core::{Resource, Skill, SkillSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    self, GetSkillResult, JsonObject, ListResourcesResult, ListSkillsResult, ReadResourceResult,
    ResourceContents, SKILL_MD, SkillFrontmatter, SkillResource, SkillResources,
};
use serde_json::Value;

use super::page::page;
use super::{Answer, Cursor};

/// All but the characters that a URI leaves unreserved, and the separator.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Debug)]
pub(super) struct Files {
    skills: SkillSet,
    /// The skills that the extension can describe. One invalid entry would fail its whole page.
    conforming: Vec<Described>,
    /// Clients show this list to their models, so it leaves out skills that no model may invoke.
    listed: Vec<model::Resource>,
}

impl Files {
    pub(super) fn new(skills: SkillSet) -> Self {
        let conforming = skills
            .iter()
            .filter(|skill| conforms(skill))
            .map(|skill| Described {
                skill: skill.clone(),
                manifest: OnceLock::new(),
            })
            .collect();
        let visible = skills.iter().filter(|skill| skill.is_model_invocable());
        let listed = visible.flat_map(|skill| files(skill).map(move |file| listing(skill, file)));
        Self {
            conforming,
            listed: listed.collect(),
            skills,
        }
    }

    pub(super) fn list_skills(&self, cursor: Cursor) -> Answer<ListSkillsResult> {
        let (skills, next) = page(&self.conforming, cursor)?;
        let mut result =
            ListSkillsResult::with_all_items(skills.iter().map(Described::manifest).collect());
        result.next_cursor = next;
        Ok(result)
    }

    pub(super) fn get_skill(&self, uri: &str) -> Answer<GetSkillResult> {
        self.conforming
            .iter()
            .find(|described| uri == uri_of(&described.skill, SKILL_MD))
            .map(|described| GetSkillResult::new(described.manifest()))
            .ok_or_else(|| ErrorData::invalid_params(format!("no skill at {uri:?}"), None))
    }

    pub(super) fn list_resources(&self, cursor: Cursor) -> Answer<ListResourcesResult> {
        let (resources, next) = page(&self.listed, cursor)?;
        let mut result = ListResourcesResult::with_all_items(resources.to_vec());
        result.next_cursor = next;
        Ok(result)
    }

    pub(super) fn read(&self, uri: &str) -> Answer<ReadResourceResult> {
        let (_, file) = self
            .find(uri)
            .ok_or_else(|| ErrorData::resource_not_found(format!("no file at {uri:?}"), None))?;
        let contents = match file.text() {
            Some(text) => ResourceContents::text(text, uri),
            None => ResourceContents::blob(BASE64_STANDARD.encode(file.bytes), uri),
        };
        Ok(ReadResourceResult::new(vec![
            contents.with_mime_type(file.media_type()),
        ]))
    }

    /// Looks the path up as it stands. `..` is never resolved, so it names nothing.
    fn find(&self, uri: &str) -> Option<(&Skill, File<'_>)> {
        let decoded = percent_decode_str(uri.strip_prefix("skill://")?)
            .decode_utf8()
            .ok()?;
        let (name, path) = decoded.split_once('/')?;
        let skill = self.skills.get(name)?;
        let file = if path == SKILL_MD {
            File::source(skill)
        } else {
            skill.resource(path)?.into()
        };
        Some((skill, file))
    }
}

pub(super) fn uri_of(skill: &Skill, path: &str) -> String {
    let [name, path] = [skill.name(), path].map(|part| utf8_percent_encode(part, ESCAPED));
    format!("skill://{name}/{path}")
}

/// `SKILL.md` or a resource.
#[derive(Clone, Copy)]
struct File<'a> {
    path: &'a str,
    bytes: &'a [u8],
}

impl<'a> File<'a> {
    fn source(skill: &'a Skill) -> Self {
        Self {
            path: SKILL_MD,
            bytes: skill.source().as_bytes(),
        }
    }

    fn text(self) -> Option<&'a str> {
        str::from_utf8(self.bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
    }

    fn media_type(self) -> &'static str {
        let guess = mime_guess::from_path(self.path).first_raw();
        match self.text() {
            // By its extension alone, TypeScript would be a video.
            Some(_) => guess
                .filter(|guess| !guess.starts_with("video/"))
                .unwrap_or("text/plain"),
            None => guess.unwrap_or("application/octet-stream"),
        }
    }
}

impl<'a> From<&'a Resource> for File<'a> {
    fn from(resource: &'a Resource) -> Self {
        Self {
            path: resource.path(),
            bytes: resource.bytes(),
        }
    }
}

fn files(skill: &Skill) -> impl Iterator<Item = File<'_>> {
    [File::source(skill)]
        .into_iter()
        .chain(skill.resources().iter().map(File::from))
}

fn listing(skill: &Skill, file: File<'_>) -> model::Resource {
    let uri = uri_of(skill, file.path);
    let resource = match file.path {
        SKILL_MD => model::Resource::new(uri, skill.name()).with_description(skill.description()),
        path => model::Resource::new(uri, format!("{}/{path}", skill.name())),
    };
    resource
        .with_mime_type(file.media_type())
        .with_size(file.bytes.len() as u64)
}

/// A skill and its manifest, which is made once and on first need, since it hashes every file.
#[derive(Debug)]
struct Described {
    skill: Skill,
    manifest: OnceLock<model::Skill>,
}

impl Described {
    fn manifest(&self) -> model::Skill {
        let skill = &self.skill;
        let digest =
            |file: File<'_>| SkillResource::from_bytes(uri_of(skill, file.path), file.bytes);
        let make = || {
            let resources = SkillResources::Files(files(skill).map(digest).collect());
            model::Skill::new(uri_of(skill, SKILL_MD), frontmatter(skill), resources)
        };
        self.manifest.get_or_init(make).clone()
    }
}

/// Clients compare this with their own reading of `SKILL.md`, so the description is not trimmed.
fn frontmatter(skill: &Skill) -> SkillFrontmatter {
    let mut fields: JsonObject =
        serde_json::from_str(&skill.frontmatter().to_json()).unwrap_or_default();
    fields.remove("name");
    let written = fields.remove("description");
    let description = written
        .as_ref()
        .and_then(Value::as_str)
        .unwrap_or(skill.description());
    let mut frontmatter = SkillFrontmatter::new(skill.name(), description);
    frontmatter.extra = fields;
    frontmatter
}

/// False for a skill that loaded only because a lint on its name or description was allowed.
fn conforms(skill: &Skill) -> bool {
    let entry = model::Skill::new(
        uri_of(skill, SKILL_MD),
        frontmatter(skill),
        SkillResources::Dynamic,
    );
    let fits =
        skill.description().chars().count() <= LONGEST_DESCRIPTION && entry.validate().is_ok();
    if !fits {
        tracing::warn!(
            skill = skill.name(),
            "the skills extension refuses its name or description"
        );
    }
    fits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_is_hashed_once() {
        let tea = |times: &str| {
            let builder = Skill::builder("tea", "Brews tea.");
            builder.resource("times.md", times).build().unwrap()
        };
        let files = |times| Files::new(SkillSet::new([tea(times)]).unwrap());
        let list = |files: &Files| serde_json::to_value(files.list_skills(None).unwrap()).unwrap();

        let mut served = files("3");
        let first = list(&served);
        assert_ne!(list(&files("4")), first);
        served.conforming[0].skill = tea("4");
        assert_eq!(list(&served), first);
    }
}
