//! Any command line: what the splitter accepts has the words that `shlex` finds in it.
#![no_main]

use include_skill_compiler::matching::split;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let Ok(commands) = split(line) else {
        return;
    };
    assert!(commands.iter().all(|words| !words.is_empty()));
    // `shlex` would take a harmless redirection for a word.
    if line.contains(['<', '>']) {
        return;
    }
    // `shlex` knows quoting and no operators, so both sides lose the characters that could be one.
    let operators = [';', '&', '|'];
    if let Some(words) = shlex::split(line) {
        assert_eq!(
            commands.concat().concat().replace(operators, ""),
            words.concat().replace(operators, "")
        );
        if !line.contains(operators) {
            assert_eq!(commands.concat(), words);
        }
    } else {
        panic!("the splitter accepted a line with broken quoting");
    }
    if !line.contains(['\'', '\\']) {
        assert!(!line.contains(['$', '`']), "a substitution passed");
    }
});
