//! The runtime's modules import one way, as `docs/architecture.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may name only those before it.
const LAYERS: [&str; 15] = [
    "limits",
    "model",
    "process",
    "testing",
    "error",
    "routing",
    "event",
    "skills",
    "workspace",
    "policy",
    "tools",
    "session",
    "runtime",
    "mcp",
    "rig",
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_imports_a_later_one() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (place, layer) in LAYERS.iter().enumerate() {
        // `process` only re-exports, in `lib.rs`.
        for file in sources(src.join(layer))
            .into_iter()
            .filter(|_| *layer != "process")
        {
            let text = fs::read_to_string(&file).unwrap();
            let code = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let module = path
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
                    .unwrap();
                assert!(
                    LAYERS[..=place].contains(&module),
                    "{file:?} names crate::{path}"
                );
            }
        }
    }
}
