//! The spellings of an evals file, and its faults.

use include_skill_eval::{ErrorKind, Evals, Loader, Status};
use serde_json::{Value, json};

use crate::harness::{Skills, contains, expect};

fn saved(bytes: impl AsRef<[u8]>) -> Skills {
    let skills = Skills::tea(json!({}));
    skills.write("tea/evals/evals.json", bytes);
    skills
}

fn rows(skills: &Skills) -> Vec<Value> {
    let rows = skills
        .evals()
        .iter()
        .map(|eval| eval.to_json())
        .collect::<Vec<_>>();
    let without_file = |mut row: Value| {
        row.as_object_mut().unwrap().remove("file");
        row
    };
    rows.into_iter().map(without_file).collect()
}

#[test]
fn every_spelling_gives_the_same_eval() {
    let plain = r#"{"skill_name": "tea", "evals": [
        {"id": 1, "prompt": "How?", "expected_output": "Well.", "files": [], "assertions": ["Is kind"]}]}"#;
    let expected = rows(&saved(plain));
    assert_eq!(expected[0]["name"], "tea::1");
    assert_eq!(
        expected[0]["assertions"],
        json!([{ "text": "Is kind", "model_graded": true }])
    );
    for text in [
        &format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        r#"[{"id": "1", "prompt": "How?", "expected_output": "Well.", "expectations": ["Is kind"]}]"#,
        r#"[{"id": 1, "question": "How?", "ground_truth": "Well.", "expected_behavior": ["Is kind"]}]"#,
        r#"{"cases": [{"id": 1, "input": "How?", "expected": "Well.", "expected_behavior": "Is kind"}]}"#,
        r#"[{"id": 1, "prompt": "How?", "expected_output": "Well.", "files": null,
            "assertions": [{"id": "1.1", "text": "Is kind"}]}]"#,
        r#"[{"id": 1, "prompt": "How?", "expected_output": "Well.",
            "assertions": [{"type": "semantic", "name": "kind", "description": "Is kind"}]}]"#,
        r#"[{"id": 1, "prompt": "How?", "expected_output": "Well.", "assertions":
            [{"type": "contains", "expected": ["a"], "text": "is-kind", "description": "Is kind"}]}]"#,
    ] {
        assert_eq!(rows(&saved(text)), expected, "{text}");
    }
}

#[test]
fn an_input_may_be_named_from_the_root_of_the_repository() {
    let paths = [
        "skills/tea/notes.md",
        "skills\\old\\evals\\a.csv",
        "skills/pot/notes.md",
    ];
    let skills = Skills::tea(json!({ "files": paths, "expected_output": "Any." }));
    skills.write("tea/notes.md", "");
    skills.write("tea/evals/a.csv", "");
    let report = Loader::new().check(skills.path("tea"));
    let missing = report.diagnostics().iter().map(|found| found.message());
    assert_eq!(
        missing.collect::<Vec<_>>(),
        ["the eval needs `skills/pot/notes.md`, which is no file of the skill"]
    );
}

#[test]
fn unknown_keys_are_kept() {
    let skills =
        Skills::tea(json!({ "name": "short", "expected_output": "Soon.", "tags": ["a", 1] }));
    assert_eq!(
        rows(&skills)[0]["extra"],
        json!({ "name": "short", "tags": ["a", 1] })
    );
}

#[test]
fn triggers_are_read_from_their_own_files_too() {
    let skills = saved(
        r#"[{"id": 1, "question": "Coffee?", "expected_skill": null},
            {"id": 2, "question": "Tea?", "expected_skill": "tea"}]"#,
    );
    skills.write(
        "tea/evals/eval_queries.json",
        r#"[{"query": "Brew it!", "should_trigger": true}]"#,
    );
    skills.write(
        "tea/evals/trigger-cases.json",
        r#"{"should_not_trigger": ["Brew it?"]}"#,
    );
    skills.write("tea/evals/trigger-results.json", "not evals");
    let found: Vec<_> = rows(&skills)
        .iter()
        .map(|row| json!([row["id"], row["should_trigger"]]))
        .collect();
    assert_eq!(
        json!(found),
        json!([
            ["1", false],
            ["2", true],
            ["trigger-brew-it", true],
            ["trigger-brew-it-2", false]
        ])
    );
}

#[test]
fn an_id_is_unique_and_safe_as_a_file_name() {
    let ids = ["../../x", "A", "a", "a-2", "1.baseline", "", "緑 茶"];
    let evals: Vec<_> = ids
        .iter()
        .map(|id| json!({ "id": id, "prompt": "Why not?" }))
        .collect();
    let found: Vec<_> = rows(&saved(json!(evals).to_string()))
        .iter()
        .map(|row| row["id"].clone())
        .collect();
    assert_eq!(
        found,
        [
            "__-__-x",
            "A",
            "a-2",
            "a-2-2",
            "1_baseline",
            "why-not",
            "緑-茶"
        ]
    );
}

#[test]
fn a_malformed_file_gets_a_caret_and_a_cause_from_the_runner_and_the_compiler() {
    let with = |assertion: &str| {
        format!(r#"[{{"prompt": "a", "assertions": [{assertion}]}}]"#).into_bytes()
    };
    let cases: [(Vec<u8>, usize, &str); 14] = [
        (br#"[{"prompt": "a"},]"#.into(), 17, "trailing commas"),
        (br#"[{"prompt": "a\d"}]"#.into(), 15, "invalid escape"),
        (b"".into(), 1, "the file is empty"),
        (b"[\"th\xe9\"]".into(), 5, "not UTF-8"),
        (b"\xff\xfe[\0]\0".into(), 1, "UTF-16"),
        (br#"{"evals": {}}"#.into(), 11, "`evals` is an object"),
        (br#"{"checks": []}"#.into(), 1, "no list of evals"),
        (br#"[{"id": 1}]"#.into(), 2, "no prompt"),
        (
            br#"[{"query": "a", "should_trigger": "yes"}]"#.into(),
            35,
            "`should_trigger` is a string",
        ),
        (
            br#"[{"prompt": "a", "files": [{"path": "../x", "content": ""}]}]"#.into(),
            37,
            "not inside",
        ),
        (
            with(r#"{"type": "contians", "value": "x", "text": "x"}"#),
            42,
            "did you mean `contains`?",
        ),
        (
            with(r#"{"type": "regex", "value": "("}"#),
            60,
            "the pattern is invalid",
        ),
        (with(r#"{"type": "contains"}"#), 42, "has no `value`"),
        (
            with(r#"{"type": "contains", "value": ""}"#),
            63,
            "the value is empty",
        ),
    ];
    for (bytes, column, cause) in cases {
        let skills = saved(bytes);
        let error = Evals::load(skills.root()).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(text.contains(&format!("evals.json:1:{column}\n")), "{text}");
        assert!(text.contains(cause) && text.contains('^'), "{text}");

        let report = Loader::new().check(skills.path("tea"));
        let found = report
            .diagnostics()
            .iter()
            .find(|found| found.rule() == "invalid_evals");
        assert_eq!(found.map(|found| found.column()), Some(column), "{cause}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let many = json!(vec![json!({ "prompt": "a" }); 10_001]).to_string();
    for (text, cause) in [
        (many, "10,000"),
        ("[".repeat(100_000), "nesting"),
        (" ".repeat(5 << 20), "4 MiB"),
    ] {
        let skills = saved(text);
        let error = Evals::load(skills.root()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        let report = Loader::new().check(skills.path("tea"));
        assert!(
            report
                .diagnostics()
                .iter()
                .any(|found| found.message().contains(cause)),
            "{cause}"
        );
    }
}

#[test]
fn finding_no_eval_is_an_error() {
    let skills = saved("[]");
    assert!(
        Evals::load(skills.root())
            .unwrap_err()
            .to_string()
            .contains("no skill under")
    );
    assert!(
        Evals::load(skills.path("gone"))
            .unwrap_err()
            .to_string()
            .contains("skill_not_found")
    );
}

#[tokio::test]
async fn an_eval_with_nothing_to_check_is_an_error() {
    let skills = Skills::tea(json!({ "assertions": [], "expected_output": " " }));
    expect(
        &skills.record([]).await,
        Status::Error,
        &["nothing to check", "^^^"],
    );
}

#[tokio::test]
async fn an_input_must_be_a_file_of_the_skill() {
    let skills = Skills::tea(json!({}));
    skills.write("private.txt", "private");
    let outside = skills.path("private.txt");
    for path in [
        "evals/files/gone.csv",
        "../private.txt",
        outside.to_str().unwrap(),
    ] {
        let mut keys = contains("3");
        keys["files"] = json!([path]);
        skills.eval(keys);
        expect(
            &skills.record([]).await,
            Status::Error,
            &["missing_eval_file"],
        );
        let report = Loader::new().check(skills.path("tea"));
        assert!(
            report
                .diagnostics()
                .iter()
                .any(|found| found.rule() == "missing_eval_file")
        );
    }
}

#[tokio::test]
#[cfg(unix)]
async fn an_input_that_links_out_of_the_skill_is_refused() {
    let skills = Skills::tea(json!({ "files": ["evals/link"], "expected_output": "Any." }));
    skills.write("private.txt", "private");
    std::os::unix::fs::symlink(skills.path("private.txt"), skills.path("tea/evals/link")).unwrap();
    expect(
        &skills.record([]).await,
        Status::Error,
        &["missing_eval_file"],
    );
}
