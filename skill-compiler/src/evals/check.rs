//! Reports the faults of a skill's evals files.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use include_skill_format::lint::Lint;

use super::{FILE_BYTES, is_evals_file};
use crate::{Checked, Content, File, evals};

pub(crate) fn check(report: &mut Checked) {
    let lints = [Lint::InvalidEvals, Lint::MissingEvalFile];
    if lints.iter().all(|lint| report.levels.get(*lint).is_none()) {
        return;
    }
    let files = report.files.iter().filter(|file| is_evals_file(&file.path));
    for file in files.cloned().collect::<Vec<_>>() {
        let name = report.name().unwrap_or_default();
        let (text, cases) = evals::read(&file.path, read(&file), name, &mut BTreeMap::new());
        // An input that is not embedded, such as a sample `.env`, still serves an eval.
        let root = match &file.content {
            Content::Disk(path) => path.ancestors().nth(2),
            Content::Memory(_) => None,
        };
        let is_on_disk = |root: &Path, path: &str| evals::locate(root, path).is_some();
        let exists =
            |path: &str| report.holds(path) || root.is_some_and(|root| is_on_disk(root, path));
        let problems = match cases {
            Ok(cases) => cases
                .iter()
                .flat_map(|case| case.problems(&exists))
                .collect(),
            Err(problems) => problems,
        };
        if !problems.is_empty() {
            report.find(&file.path, &text, |findings| {
                problems
                    .into_iter()
                    .for_each(|problem| problem.report(findings));
            });
        }
    }
}

fn read(file: &File) -> io::Result<Vec<u8>> {
    if file.size > FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 4 MiB"));
    }
    Ok(file.read().map_err(io::Error::other)?.bytes().to_vec())
}
