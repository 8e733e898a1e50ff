use example_verified::skills;

/// trycmd runs each `console` fence against the real binaries, and compares what they print.
#[test]
fn the_sessions_are_real() {
    trycmd::TestCases::new().case("skills/**/*.md");
}

#[test]
fn the_skill_says_which_release_it_describes() {
    assert!(skills::TALLY.source().contains("version: \"1.2.0\""));
}
