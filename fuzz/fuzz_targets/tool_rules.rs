//! Any tool list and command, split at the first NUL: the matcher agrees with a plain slow one.
#![no_main]

use include_skill_compiler::matching;
use include_skill_core::Loader;
use include_skill_format::rule::Rule;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (list, command) = input.split_once('\0').unwrap_or((input, ""));
    assert_eq!(matching::wildcard(list, command), matches(list, command));

    let field = serde_json::Value::from(list);
    let source =
        format!("---\nname: tea\ndescription: Brews tea.\nallowed-tools: {field}\n---\nBoil.");
    let Ok(skill) = Loader::lenient()
        .check_files("tea", [("SKILL.md", source)])
        .load()
    else {
        return;
    };
    let words: Vec<String> = command.split([' ', '\0']).map(str::to_owned).collect();
    for entry in skill.allowed_tools().unwrap_or_default() {
        let rule = Rule::parse(entry).expect("the runtime reads whatever the compiler accepts");
        let specifier = rule.specifier.and_then(shlex::split).unwrap_or_default();
        // A rule whose program has no wildcard never lets another program run.
        if let Some(program) = specifier.first().filter(|it| !it.contains(['*', '\0'])) {
            assert!(!matching::fits(&specifier, &words) || words[0] == *program);
        }
    }
});

fn matches(pattern: &str, text: &str) -> bool {
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for wanted in pattern.bytes() {
        let before = std::mem::replace(&mut reached, vec![false; text.len() + 1]);
        for end in 0..=text.len() {
            reached[end] = match wanted {
                b'*' => before[end] || (end > 0 && reached[end - 1]),
                _ => end > 0 && before[end - 1] && text.as_bytes()[end - 1] == wanted,
            };
        }
    }
    reached[text.len()]
}
