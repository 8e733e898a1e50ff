//! Build errors as a user sees them. `TRYBUILD=overwrite` writes the snapshots again.

#[test]
fn build_errors() {
    if include_skill_testing::lacks("cargo") {
        return;
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
