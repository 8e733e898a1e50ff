//! Any bytes as an evals file: no panic, faults that can be drawn, and ids that are safe file names.
#![no_main]

use std::collections::{BTreeMap, HashSet};

use include_skill_compiler::evals;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = "evals/evals.json";
    let (text, cases) = evals::read(path, Ok(bytes.to_vec()), "tea", &mut BTreeMap::new());
    let problems = match cases {
        Err(problems) => {
            assert!(!problems.is_empty());
            problems
        }
        Ok(cases) => {
            let mut ids = HashSet::new();
            for case in &cases {
                assert!(!case.id.is_empty() && !case.id.contains(['/', '\\', '.', '\0']));
                assert!(ids.insert(case.id.to_lowercase()));
            }
            let exists = |path: &str| {
                assert!(path.split('/').all(|name| !matches!(name, "" | "..")));
                false
            };
            cases
                .iter()
                .flat_map(|case| case.problems(&exists))
                .collect()
        }
    };
    for diagnostic in evals::diagnostics("tea".as_ref(), path, &text, problems) {
        assert!(!diagnostic.to_string().contains('\u{1b}'));
    }
});
