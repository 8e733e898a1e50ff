//! jq filters and JSON samples, against the type that a command prints.
#![expect(dead_code, reason = "only the schemas of the types are used")]

use std::collections::BTreeMap;

use include_skill::verify::Verifier;
use schemars::JsonSchema;

use super::{assert_marks, message, tea, verifier};

#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shelf {
    tea_count: u32,
    teas: Vec<Tea>,
    by_origin: BTreeMap<String, Tea>,
    extra: serde_json::Value,
    #[serde(skip_serializing)]
    secret: String,
    #[serde(flatten)]
    state: State,
}

#[derive(JsonSchema)]
#[serde(tag = "state", rename_all = "lowercase")]
enum State {
    Open { since: f64 },
    Locked { key: String },
}

#[derive(JsonSchema)]
struct Tea {
    name: String,
    colour: Colour,
    blend: Option<Box<Tea>>,
}

#[derive(JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Colour {
    Green,
    /// With a comment, a variant has a schema of its own.
    Black,
}

fn rules(verifier: Verifier) -> Verifier {
    verifier
        .command(tea())
        .output::<Shelf>("tea shelf list --json")
}

#[test]
fn a_filter_is_followed_through_the_type() {
    let filters = [
        "'.teaCount, .teas[0].name, .byOrigin.china.blend.blend.colour, .extra.a[].b, .since, .key'",
        "-r .«tea_count»",
        "'.«secret»'",
        "-r \".teas[] | .«nmae»\"",
        "'.teas.«name»'",
        "'.[«0»]'",
        "'.teaCount.«total»'",
        "'.[\"«tees»\"]'",
        "'.byOrigin[].«age»?'",
        "'.teas[] | select(.colour == \"«blue»\" or .colour != \"black\" and .«old») | .name'",
        "'.teas | map(select(.blend)) | sort_by(.«age») | first | {name, «size», n: .«title»}'",
        "'[.teas[].blend // empty] | .[1:] | .[-1].«age» // 0'",
        "'.teas[] as $tea | \"\\($tea.«age») of \\(.teaCount)\"'",
        "--arg a b -ce 'if .«open» then .teas else empty end'",
        "-s '.[].teas[].«age»'",
        // What cannot be followed.
        "'.teas | to_entries[] | .value'",
        "'{a: .teaCount} | .a', '.new = 1 | .new'",
        "'.teas | length | .x'",
        "'.teas[ | <filter>'",
        "-n .a",
        "-R .a",
        "-f a.jq",
        ".a other.json",
        ".teas | jq .a",
    ];
    let bodies = filters.map(|filter| {
        format!("```sh\nx=$(tea -v shelf list --json 2>/dev/null |\n  jq {filter})\n```")
    });
    assert_marks(&bodies.each_ref().map(String::as_str), rules);
    let bodies = [
        "| `tea shelf list --json \\| jq '.teas[]\\|.«age»'` |\n|---|",
        "`tea shelf list | jq .a`, `tea shelf list --json || jq .a`, `tea shelf list --json | sort | jq .a`",
        &format!("`tea shelf list --json | jq '{}.a'`", "(".repeat(100_000)),
        &format!(
            "`tea shelf list --json | jq '{}.teas{}'`",
            "[".repeat(99),
            "]".repeat(99)
        ),
        &format!(
            "`tea shelf list --json | jq '{}.teas'`",
            "try ".repeat(50_000)
        ),
    ];
    assert_marks(&bodies, rules);
}

#[test]
fn a_sample_may_be_partial_and_must_be_true() {
    let samples = [
        "{\"teaCount\": 2, ...}",
        "{\n  // How many\n  \"teaCount\": <count>, # or so\n  \"teas\": [{\"name\": \"a\", …}, ...],\n  ...\n  /* more */ «\"size\"»: 1,\n}",
        "{\"teas\": [...], \"byOrigin\": {\"india\": {\"blend\": null, «\"age\"»: ...}}, \"...\": \"...\"}",
        "{\"teaCount\": «\"two\"», \"since\": 1, \"key\": «3», \"teas\": «{}»}",
        "{\"teaCount\": «1.5», \"state\": «\"shut\"», \"teas\": [{\"colour\": \"green|black\", \"name\": «null»}]}",
        "{teaCount: number, 'state': \"open\", extra: {\"any\": [1]}, «count»: \"a // \\\" }\"}",
        "{\"teaCount\": 1}\n{«\"count\"»: 2}",
        "«[1]»",
        "{\"count\": ",
    ];
    let bodies = samples
        .map(|it| format!("```sh\ntea shelf list --json\n```\n\nIt prints:\n\n```json\n{it}\n```"));
    assert_marks(&bodies.each_ref().map(String::as_str), rules);
}

#[test]
fn a_sample_belongs_to_the_command_that_it_follows() {
    let bodies = [
        "```console\n$ tea shelf list --json\n{\n  «\"count\"»: 2\n}\n$ cat a\n{\"count\": 2}\n```",
        "```sh\ntea shelf list --json\n# → {«\"count\"»: 2}\n```",
        "```sh\ntea shelf list --json  # {«\"count\"»: 2}\n```",
        "`tea shelf list --json` prints `{«\"count\"»: 2}`.",
        "> Run `tea shelf list --json`:\n>\n> ```\n> {«\"count\"»: 2}\n> ```",
        "```sh\ntea shelf list --json\n```\n### Example output\n```jsonc\n{«\"count\"»: 2}\n```",
        "```sh\ntea shelf list --json\n```\nRead `.teas[].«age»`, `byOrigin.china` and `name.first`, not `Cargo.toml`.",
        "Run `tea shelf list --json > a`. The file has:\n```json\n{\"teaCount\": 2, «\"count\"»: 2}\n```",
        "```console\n$ tea shelf list --json 2>&1\n{«\"count\"»: 2}\n$ tea shelf list --json | jq .\n{«\"size\"»: 2}\n```",
        "```sh\ntea shelf list --json → {«\"count\"»: 2}\n```",
        "`tea shelf list --json` prints this for a file:\n```json\n{«\"count\"»: 2}\n```",
        // Others'.
        "Do not run `tea shelf list --json | jq .count`.",
        "Run `tea shelf list --json`, and then `tea exec`:\n```json\n{\"count\": 2}\n```",
        "Run `tea shelf list --json`.\n\n## Settings\n```json\n{\"count\": 2}\n```",
        "Run `tea shelf list --json`. An error is:\n```json\n{\"error\": 2}\n```",
        "Run `tea shelf list --json`. Put this in the config:\n```json\n{\"count\": 2}\n```",
        "```sh\ntea shelf list --json | jq .teas\n```\n```json\n[{\"name\": \"a\"}]\n```",
        "```sh\ntea exec\ntea shelf list --json\n```\n```json\n{\"count\": 2}\n```",
        "```sh\ntea shelf list --json\ncurl localhost\n```\n```json\n{\"count\": 2}\n```",
        "Run `tea shelf list --json`, and then `npm ls --json`:\n```json\n{\"count\": 2}\n```",
    ];
    assert_marks(&bodies, rules);
}

#[test]
fn more_flags_make_an_exception_and_equal_rules_are_alternatives() {
    let body = "`tea shelf list --json | jq .teas,.[0].name,.«name»`, `tea -v shelf list --json | jq .name,.«teas»`";
    assert_marks(&[body], |it| {
        let list = "tea shelf list --json";
        rules(it)
            .output::<Vec<Tea>>(list)
            .output::<Tea>(&format!("{list} -v"))
    });
}

#[test]
fn faults_say_what_the_output_has() {
    let shown = message(rules(verifier(
        "`tea shelf list --json | jq '.teas[].nmae, .teas.name, .teas[0].x'`",
    )));
    for part in [
        "the output of `tea shelf list --json` has no field `.teas[].nmae`",
        "did you mean `name`?",
        "`.teas` is an array, so take its items first, with `[]`",
        "the fields of `.teas[]` are `blend`, `colour`, `name`",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    let shown = message(
        verifier("")
            .command(tea())
            .output::<Tea>("tea shelf list --yaml"),
    );
    assert!(shown.contains("could never fail"), "{shown}");
}
