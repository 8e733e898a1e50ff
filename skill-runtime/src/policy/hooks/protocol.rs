//! Reads a hook's answer: its exit code, and the JSON that it may print.

use include_skill_format::hook::HookEvent;
use serde_json::Value;

/// What one hook, or several in a row, asked for.
#[derive(Debug, Default)]
pub(crate) struct Verdict {
    /// The reason, if the hook blocks.
    pub(crate) block: Option<String>,
    /// The reason, if a guard wants a person to approve the tool call.
    pub(crate) ask: Option<String>,
    /// `"continue": false`: the reason to end the whole call.
    pub(crate) halt: Option<String>,
    pub(crate) updated_input: Option<Value>,
    pub(crate) updated_output: Option<String>,
    /// `systemMessage`: text for the user.
    pub(super) notice: Option<String>,
    /// Text for the model.
    pub(crate) context: Vec<String>,
}

impl Verdict {
    /// Adds the verdict of the next hook. The first objection stands, and the last rewrite.
    pub(super) fn absorb(&mut self, next: Self) {
        self.block = self.block.take().or(next.block);
        self.ask = self.ask.take().or(next.ask);
        self.halt = self.halt.take().or(next.halt);
        self.updated_input = next.updated_input.or(self.updated_input.take());
        self.updated_output = next.updated_output.or(self.updated_output.take());
        self.context.extend(next.context);
    }

    /// Changes every text that a model or a person will read.
    pub(super) fn map_texts(&mut self, change: impl Fn(&str) -> String) {
        let single = [
            &mut self.block,
            &mut self.ask,
            &mut self.halt,
            &mut self.updated_output,
            &mut self.notice,
        ];
        for text in single.into_iter().flatten().chain(&mut self.context) {
            *text = change(text);
        }
    }
}

/// Reads the answer of a hook that ran to its end.
pub(super) fn read(event: HookEvent, code: i32, stdout: &str, stderr: &str) -> Verdict {
    let json = serde_json::from_str(stdout.trim_start_matches('\u{feff}'));
    let Some(json) = json.ok().filter(Value::is_object) else {
        // For the other events, plain output is a log.
        let is_context = matches!(event, HookEvent::UserPromptSubmit | HookEvent::SessionStart);
        let plain = (code == 0 && is_context).then_some(stdout);
        return Verdict {
            block: (code == 2).then(|| reason([Some(stderr)])),
            context: plain.and_then(nonblank).into_iter().collect(),
            ..Verdict::default()
        };
    };
    let (specific, is_guard) = (&json["hookSpecificOutput"], event == HookEvent::PreToolUse);
    let decisions = [
        &json["decision"],
        &json["permissionDecision"],
        &specific["permissionDecision"],
    ];
    let decisions = decisions.map(|value| value.as_str().unwrap_or_default().to_lowercase());
    let decided = |words: &[&str]| decisions.iter().any(|word| words.contains(&word.as_str()));
    let is_known = |word: &String| ["", "allow", "approve", "continue", "ask"].contains(&&**word);
    // A denial counts whatever the exit code: a guard that said no and then crashed still said no.
    // Nor is a word that we do not know, such as `defer`, taken for a yes.
    let blocks =
        code == 2 || decided(&["block", "deny"]) || (is_guard && !decisions.iter().all(is_known));
    let reasons = [
        (code == 2).then_some(stderr),
        specific["permissionDecisionReason"].as_str(),
        json["reason"].as_str(),
    ];
    let given = |key: &str| specific.get(key).filter(|value| !value.is_null());
    let output = given("updatedToolOutput").or(given("updatedMCPToolOutput"));
    Verdict {
        block: blocks.then(|| reason(reasons)),
        ask: (is_guard && decided(&["ask"])).then(|| reason(reasons)),
        halt: (json["continue"] == false).then(|| reason([json["stopReason"].as_str()])),
        updated_input: given("updatedInput").filter(|_| is_guard).cloned(),
        updated_output: output
            .filter(|_| event == HookEvent::PostToolUse)
            .map(output_text),
        notice: json["systemMessage"].as_str().and_then(nonblank),
        // `contextInjection` is Amplifier's name for it.
        context: [&specific["additionalContext"], &json["contextInjection"]]
            .into_iter()
            .filter_map(|text| nonblank(text.as_str()?))
            .collect(),
    }
}

/// Whether the output starts as a JSON object and is none.
pub(super) fn is_garbled(stdout: &str) -> bool {
    let text = stdout.trim_start_matches('\u{feff}').trim_start();
    text.starts_with('{') && serde_json::from_str::<Value>(text).is_err()
}

/// A replacement is text, the two streams of a process, or any other JSON.
fn output_text(output: &Value) -> String {
    let streams = [output, &output["stdout"], &output["stderr"]].map(Value::as_str);
    if streams.iter().all(Option::is_none) {
        return output["output"]
            .as_str()
            .map_or_else(|| output.to_string(), str::to_owned);
    }
    let texts: Vec<_> = streams
        .into_iter()
        .flatten()
        .filter(|text| !text.is_empty())
        .collect();
    texts.join("\n")
}

fn reason<const N: usize>(candidates: [Option<&str>; N]) -> String {
    let given = candidates.into_iter().flatten().find_map(nonblank);
    given.unwrap_or_else(|| "no reason given".to_owned())
}

fn nonblank(text: &str) -> Option<String> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}
