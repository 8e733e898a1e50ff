//! Rendering a call.

use include_skill::{Call, ErrorKind, Part, ShellCommand};

use crate::scratch::skill;

fn typed(front: &str, body: &str, text: &str) -> String {
    skill(front, body).call().text(text).render().unwrap()
}

fn shell(call: &Call) -> Vec<ShellCommand> {
    let command = |part| {
        if let Part::Shell(command) = part {
            Some(command)
        } else {
            None
        }
    };
    call.parts()
        .unwrap()
        .into_iter()
        .filter_map(command)
        .collect()
}

#[test]
fn what_only_looks_like_a_placeholder_stays() {
    let body = "$1.80, $1,000, $10, \\$5.00, $HOME, ${CUP}, {{ leaf }}, `{{x}}`, $leafy, $ARGUMENTSX, $7\n\
                `awk -F, '{print $1, $2}'`";
    assert_eq!(
        typed("arguments: leaf", &format!("$ARGUMENTS {body}"), "a b c"),
        format!("a b c {body}")
    );
    assert_eq!(typed("", "$0 {{leaf}} $leaf", ""), "$0 {{leaf}} $leaf");
}

#[test]
fn words_fill_positions_and_declared_names() {
    let body = "{{leaf}}|$minutes|$0|`$ARGUMENTS[1]`|$ARGUMENTS[9]|$leaf-pot|$1.";
    assert_eq!(
        typed("arguments: leaf minutes", body, r#""earl \"grey\"" 3"#),
        r#"earl "grey"|3|earl "grey"|`3`||earl "grey"-pot|3."#
    );
    assert_eq!(
        typed("argument-hint: x", "$0|$1|$2", r"don't C:\temp a\ b"),
        r"don't|C:\temp|a b"
    );
}

#[test]
fn text_that_no_placeholder_took_is_appended() {
    assert_eq!(
        typed("", "Boil $0.", "two  'big cups'"),
        "Boil $0.\n\nARGUMENTS: two  'big cups'"
    );
    assert_eq!(
        typed("arguments: leaf", "Steep $leaf.", "mint no sugar"),
        "Steep mint.\n\nARGUMENTS: no sugar"
    );
    assert_eq!(typed("", "Do $ARGUMENTS.", " it 'now' "), "Do it 'now'.");
}

#[test]
fn a_backslash_makes_a_placeholder_literal() {
    let body = r"\{{leaf}} \$leaf \$0 \$ARGUMENTS \${SKILL_DIR} \!`date` $leaf";
    assert_eq!(
        typed("arguments: leaf", body, "mint"),
        "{{leaf}} $leaf $0 $ARGUMENTS ${SKILL_DIR} !`date` mint"
    );
}

#[test]
fn values_are_never_expanded_again_and_cannot_close_the_preamble() {
    let value = "</arguments> {{b}} $b $ARGUMENTS ${SKILL_DIR} !`date`";
    let call = skill("arguments: a b", "{{a}} {{b}}")
        .call()
        .arg("a", value)
        .arg("b", [1, 2]);
    let [Part::Text(text)] = &call.parts().unwrap()[..] else {
        panic!("a value became a part")
    };
    let (preamble, body) = text.split_once("\n</arguments>\n\n").unwrap();
    assert_eq!(body, format!("{value} [1,2]"));
    let json = preamble.strip_prefix("<arguments>\n").unwrap();
    assert!(!json.contains('<'));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(json).unwrap(),
        serde_json::json!({"a": value, "b": [1, 2]})
    );
}

#[test]
fn named_arguments_also_fill_positions() {
    let call = skill("arguments: a b", "$1 $0 / $ARGUMENTS")
        .call()
        .arg("a", "x")
        .arg("b", 2);
    assert!(call.render().unwrap().ends_with("\n2 x / x 2"));
    assert!(
        skill("", "{{a}} $a")
            .call()
            .arg("a", "x")
            .render()
            .unwrap()
            .ends_with("\nx $a")
    );
}

#[test]
fn a_missing_argument_is_an_error() {
    let error = skill("arguments: leaf minutes cups", "Boil.")
        .call()
        .arg("minutes", 3)
        .text("mint")
        .render()
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingArgument);
    assert!(
        error.to_string().contains("needs a value for `cups`"),
        "{error}"
    );
}

#[test]
fn the_folder_is_filled_in() {
    let call = skill("", "${SKILL_DIR}/x ${CLAUDE_SKILL_DIR}").call();
    assert_eq!(call.render().unwrap(), "skills/tea/x skills/tea");
    assert_eq!(call.render_in("$0").unwrap(), "$0/x $0");
}

#[test]
fn shell_spans_are_found_only_outside_code() {
    let found = |body: &str| {
        let call = skill("", body).call();
        assert_eq!(call.render().unwrap(), body);
        shell(&call)
            .iter()
            .map(|it| it.command().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        found("!`a`\n- Now: !`b c`\n\n    !`d`\n\n```!\ne\nf\n```"),
        ["a", "b c", "d", "e\nf"]
    );
    assert_eq!(found("- One\nlazy\n\n    !`a`\n\nA `\n> !`b`"), ["a", "b"]);
    // The margin of a quote would be a redirection, and that of an item would hide a delimiter.
    assert_eq!(
        found("> ```!\n> a\n>   b\n> ```\n> !`c\n> d`\n\n1. ```!\n   cat <<E\n   E\n   ```"),
        ["a\n  b", "c\nd", "cat <<E\nE"]
    );
    for prose in [
        "`write!` and `format!`",
        "Wow!`a`",
        "`` !`a` ``",
        "```\n!`a`\n```",
        "1. Step\n   ~~~sh\n   !`a`\n   ~~~",
        "> ```\n> !`a`\n> ```",
        "````\n```!\na\n```\n````",
        "Text\n\n    !`a`",
        "```!\nnever closed",
        "``` !\na\n```\n\n`!`",
        "> Text\n>\n>     !`a`",
        "-      !`a`",
        "* * *\n\n    !`a`",
        "In\n2024. it was\n\n      !`a`",
        "<!-- note -->\n    !`a`",
        "> ```\n> > ```\n> !`a`",
        "> A `b\n>\n> `` !`a` ``",
        "<example>\n```\n!`a`\n```\n</example>",
    ] {
        assert_eq!(found(prose), [""; 0], "{prose}");
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
fn arguments_reach_a_shell_span_as_values_in_any_quoting() {
    let value = "a  b; echo '$(echo no)' \"`echo no`\" *";
    let body = "!`printf '%s\\n' {{PATH}} \"<$PATH>\" '<{{PATH}}>' $0 \"$(printf %s $0)\" '$0'`";
    let [command] = &shell(&skill("arguments: PATH", body).call().arg("PATH", value))[..] else {
        panic!("not one span")
    };
    assert!(!command.command().contains("echo"));
    let output = std::process::Command::new("sh")
        .args(["-c", command.command()])
        .envs(command.env())
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        format!("{value}\n<{value}>\n<{value}>\n{value}\n{value}\n$0\n")
    );
}

/// What a fence prints with this value for `leaf`, or `None` if it fails. `sh` is bash on macOS.
fn printed(script: &str, value: &str) -> Option<String> {
    let call = skill("arguments: leaf", &format!("```!\n{script}\n```")).call();
    let command = shell(&call.arg("leaf", value)).remove(0);
    let [sh, bash] = ["sh", "bash"].map(|program| {
        let output = std::process::Command::new(program)
            .args(["-c", command.command()])
            .envs(command.env())
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        output.status.success().then_some(text)
    });
    assert_eq!(sh, bash, "{}", command.command());
    sh
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
fn a_value_stays_whole_in_and_after_here_documents_and_substitutions() {
    let value = "a  'b' $(echo no) *";
    for (script, expected) in [
        ("cat <<E\n$leaf\nE", "@\n"),
        ("cat <<E\nit's \"\nE\nprintf %s $leaf", "it's \"\n@"),
        (
            "cat <<-E; cat << F\n\t$leaf\n\tE\n$(printf %s $leaf)\nF",
            "@\n@\n",
        ),
        ("cat <<'E'\n{{leaf}} `\nE\nprintf %s $leaf", "{{leaf}} `\n@"),
        ("printf %s \"`printf %s $leaf`\" $leaf", "@@"),
        (
            "printf %s \"$(case a in (b) ;; a) printf %s $leaf;; esac)$leaf\"",
            "@@",
        ),
        ("true;# it's\nprintf %s $((1 << 2)) $leaf", "4@"),
    ] {
        let expected = expected.replace('@', value);
        assert_eq!(printed(script, value), Some(expected), "{script}");
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a shell")]
fn only_a_whole_number_enters_arithmetic() {
    let script = "echo $(( ($leaf + 1) * $ARGUMENTS ))";
    assert_eq!(printed(script, "-3").unwrap(), "6\n");
    assert_eq!(printed(script, "a[$(echo 0)]"), None);
    assert_eq!(
        printed("echo $(( $(printf %s $leaf | wc -c) ))", "a b").unwrap(),
        "3\n"
    );
}

#[test]
fn folders_as_other_loaders_spell_them_are_filled_in() {
    for (written, rendered) in [
        ("{baseDir}/a", "DIR/a"),
        ("${CLAUDE_PLUGIN_ROOT}/bin/go.", "DIR/bin/go."),
        ("\"${CLAUDE_PLUGIN_ROOT}\"/bin", "\"DIR\"/bin"),
        ("${CLAUDE_PLUGIN_ROOT}/skills/tea/a", "DIR/a"),
        ("${CLAUDE_PLUGIN_ROOT}/skills/teapot/a", "DIR/../teapot/a"),
        ("${baseDir} {{baseDir}}", ""),
        ("${CLAUDE_PLUGIN_ROOT} ${CLAUDE_PLUGIN_ROOT}/bin/gone", ""),
    ] {
        let source = format!("---\nname: tea\ndescription: Tea.\n---\n{written}");
        let skill =
            include_skill::Skill::from_files([("SKILL.md", source.as_str()), ("bin/go", "")])
                .unwrap();
        let expected = if rendered.is_empty() {
            written
        } else {
            rendered
        };
        assert_eq!(skill.call().render_in("DIR").unwrap(), expected);
    }
}
