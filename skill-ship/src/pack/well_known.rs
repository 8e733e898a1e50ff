//! Version 0.2.0 of the index that a site offers its skills in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::archive;
use super::output::{self, Digests, Packed, Plan, json_file};
use crate::digest::sha256;
use crate::{Error, Resource};

const FOLDER: &str = ".well-known/agent-skills";
const INDEX: &str = ".well-known/agent-skills/index.json";
const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

#[derive(Serialize, Deserialize)]
struct Index {
    #[serde(rename = "$schema")]
    schema: String,
    skills: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    r#type: String,
    description: String,
    /// From the index, so that the site may stand under any path.
    url: String,
    digest: String,
}

pub(super) fn lay_out(skills: &[Packed<'_>]) -> Result<Vec<Resource>, Error> {
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for Packed { skill, files: own } in skills {
        let name = skill.name();
        let (kind, url, bytes) = match &own[..] {
            [alone] => (
                "skill-md",
                format!("{name}/SKILL.md"),
                alone.bytes().to_vec(),
            ),
            _ => ("archive", format!("{name}.zip"), archive::zip("", own)?),
        };
        let digest = format!("sha256:{}", sha256(&bytes));
        files.push(Resource::new(format!("{FOLDER}/{url}"), bytes));
        entries.push(Entry {
            name: name.to_owned(),
            r#type: kind.to_owned(),
            description: skill.description().to_owned(),
            url,
            digest,
        });
    }
    let index = Index {
        schema: SCHEMA.to_owned(),
        skills: entries,
    };
    files.push(json_file(INDEX, &index));
    Ok(files)
}

pub(super) fn plan(folder: &Path, files: &[Resource]) -> Plan {
    Plan {
        files: files.to_vec(),
        parts: vec![FOLDER.to_owned()],
        earlier: earlier(folder),
    }
}

/// The files of an earlier pack in this folder, by its index.
fn earlier(folder: &Path) -> Digests {
    let Some((index, digest)) = output::read_json::<Index>(&folder.join(INDEX)) else {
        return Digests::new();
    };
    let file = |entry: Entry| {
        (
            format!("{FOLDER}/{}", entry.url),
            entry.digest.replace("sha256:", ""),
        )
    };
    let files = index.skills.into_iter().map(file);
    files.chain([(INDEX.to_owned(), digest)]).collect()
}
