//! The command splitter, held against bash itself.

use std::process::Command;

use include_skill_compiler::matching::split;

/// No builtin that does anything can be spelt with these.
const PIECES: [&str; 26] = [
    "a", "b", "a", "b", " ", " ", "\t", ";", "&", "|", "\n", "'", "'", "\"", "\"", "\\", "$", "`",
    "#", "{", "}", ",", "(", ")", "=", "!",
];

#[test]
fn bash_runs_no_command_that_the_splitter_did_not_report() {
    let mut seed: u64 = 7;
    let mut next = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    let lines = std::iter::repeat_with(|| (0..4 + next(10)).map(|_| PIECES[next(26)]).collect());
    let accepted = lines.filter_map(|line: String| Some((split(&line).ok()?, line)));
    // With no PATH every command reaches this function, which prints its words in one write.
    let runner = r#"PATH=/absent; exec 3>&1
        command_not_found_handle() { local IFS=/; printf '%s\0' "${*//$'\n'/N}" >&3; }
        eval -- "$1"; wait"#;
    let mut seen = 0;
    for (commands, line) in accepted.take(400) {
        let output = Command::new("bash")
            .args(["-c", runner, "bash", &line])
            .output()
            .unwrap();
        let reported: Vec<_> = commands
            .iter()
            .map(|it| it.join("/").replace('\n', "N"))
            .collect();
        for ran in String::from_utf8(output.stdout)
            .unwrap()
            .split_terminator('\0')
        {
            assert!(
                reported.iter().any(|it| it == ran),
                "{line:?} ran {ran:?}, not {reported:?}"
            );
            seen += 1;
        }
    }
    assert!(seen > 200, "only {seen} commands ran");
}
