//! The names of MCP tools, and of their arguments.

use include_skill::verify::Verifier;
use serde_json::{Value, json};

use super::{assert_marks, marked, message, skill, verifier};

fn list(prefix: &str) -> Value {
    let properties = json!({"leaves": {}, "cups": {}, "tea_kind": {"enum": ["tea_bag"]}});
    json!([
        {"name": format!("{prefix}brew"), "inputSchema": {"type": "object", "properties": properties}},
        {"name": format!("{prefix}pour"), "inputSchema": {"type": "object"}},
        {"name": format!("{prefix}call"), "inputSchema": {"additionalProperties": true}},
    ])
}

fn assert_tools(bodies: &[&str], prefix: &str) {
    let bodies: Vec<String> = bodies
        .iter()
        .map(|body| format!("{body}\n\nCall `{prefix}pour`."))
        .collect();
    assert_marks(
        &bodies.iter().map(String::as_str).collect::<Vec<_>>(),
        |it| it.tools(list(prefix)),
    );
}

#[test]
fn a_name_with_the_prefix_must_be_a_tool() {
    let bodies = [
        "Call `«tea_steep»`, «tea_sip» or **«tea_gulp»**.",
        "Call `mcp__kitchen__«tea_steep»`, `mcp__kitchen__tea_brew` and `mcp__kitchen__«steep»`.",
        "```\n«tea_steep»(1)\n```\n```python\ntea_cups = «tea_steep»(tea_pot)\ndef tea_time(): pass\n```",
        "```json\n{\"name\": \"«tea_steep»\", \"tea_cups\": 1}\n```",
        "`tea_*`, `tea_<verb>`, `mcp__tea__*`, `tea_notes.md`, `a/tea_pot`, `$tea_pot`, `tea_rs::brew`, `TEA_HOME`",
        "`tea_kind`, `tea_bag`, `mcp__github__create_issue`, `green_tea_pot`",
        "`tea_steep` was removed. Never call `tea_sip`.",
    ];
    assert_tools(&bodies, "tea_");
    let fields = "allowed-tools: mcp__tea__tea_brew mcp__tea__tea_steep\n";
    let verifier = Verifier::new(skill(fields, "`tea_sip`", &[])).tools(list("tea_"));
    assert_eq!(marked(&verifier), ["tea_steep", "tea_sip"]);
    assert_eq!(marked(&verifier.except(["tea_sip"])), ["tea_steep"]);
}

#[test]
fn tools_with_no_prefix_are_known_by_their_server() {
    let bodies = [
        "`mcp__kitchen__brew`, `mcp__kitchen__«steep»`, `mcp__github__steep`, `steep`",
        "`mcp__kitchen__«brwe»`",
        "`mcp__tea__«steep»`",
        "`mcp__tea__brew`, `mcp__phone__call(number=1)`, `mcp__phone__dial`",
        "`brew(«pots»=1)`, and brew (slowly), with `brew install a=b`",
    ];
    assert_tools(&bodies, "");
}

#[test]
fn arguments_are_checked_in_each_way_to_write_a_call() {
    let bodies = [
        "`tea_brew(leaves, cups?, «pots»)`, `tea_brew(\"a, b=1\", «pots»=[c, d], cups: 2)`, `tea_brew(...)`",
        "`tea_brew({\"cups\": {\"a\": 1}, «\"pots\"»: 1})`, `tea_brew {«pots»: 1}`, `tea_pour(«cups»=1)`",
        "`tea_brew green cups=1 «pots»=\"a b=c\"`, `mcp__tea__tea_brew(«pots»=1)`, `tea_call(any=1)`",
        "```python\ntea_brew(\n    green,\n    «pots»=f(a=1),  # b=2\n    «mugs»=2,\n)\n```",
        "```json\n{\"method\": \"tools/call\", \"params\": {\"name\": \"tea_brew\", \"arguments\": {«\"pots\"»: 1}}}\n```",
        "Call `tea_brew` with:\n\n```json\n{\"cups\": 1, «\"pots\"»: 1}\n```",
        "Call `tea_brew` with `{«\"pots\"»: 1}`, or `tea_brew` with `«pots»=1`.",
        "`tea_brew` returns:\n\n```json\n{\"pots\": 1}\n```",
    ];
    assert_tools(&bodies, "tea_");
}

#[test]
fn a_list_that_checks_nothing_is_an_error() {
    assert!(message(verifier("").tools(list("tea_"))).contains("no skill names any"));
    for list in [json!([]), json!([{"title": "a"}]), json!("a")] {
        assert!(message(verifier("`tea_brew`").tools(list)).contains("needs the array"));
    }
    verifier("`tea_brew`")
        .tools(json!({"tools": list("tea_")}))
        .check()
        .unwrap();
}
