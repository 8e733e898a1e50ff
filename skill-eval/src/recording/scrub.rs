//! Takes out of a request what belongs to one run or one machine, and puts it back in an answer.

use std::cmp::Reverse;
use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use include_skill_format::places::paths::slashed;
use include_skill_runtime::model::{
    Image, Message, Model, Request, Response, ToolCall, ToolChoice,
};
use include_skill_sandbox::Secrets;
use regex::{Captures, Regex};
use serde_json::Value;

use super::format::{Call, Choice, Entry, Terms, Tool};
use super::tools::{SUBMIT, is_built_in};
use crate::error::Error;
use crate::pattern::Pattern;
use crate::text;

/// A shorter volatile value, such as `3`, would be found in a tool call by chance.
pub(super) const SHORTEST_CARRIED: usize = 6;
/// How many volatile values of a conversation are looked for in its tool calls.
const CARRIED: usize = 1000;
const FEW: &str = "only gigabytes of secrets are too many to search for";

/// A temporary folder or file as the runtime, Rust's tempfile, `mktemp` and Python name one.
static TEMPORARY: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:include-skill-[0-9A-Za-z]{6}|\.tmp[0-9A-Za-z]{6}|tmp\.[0-9A-Za-z]{10}|tmp[0-9a-z_]{8})(?-u:\b)";
    let given = env::temp_dir();
    let roots = [
        given.canonicalize().ok(),
        Some(given),
        Some(PathBuf::from("/tmp")),
    ];
    let roots: Vec<_> = (roots.iter().flatten())
        .flat_map(|root| [slashed(root), root.to_string_lossy().into_owned()])
        .map(|root| regex::escape(root.trim_end_matches(['/', '\\'])))
        .collect();
    let pattern = format!(
        r"(?:{})[/\\]{name}(?:(?:/[a-z]+)?/{name})*",
        roots.join("|")
    );
    Regex::new(&pattern).expect("the roots are escaped")
});

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("<(temp|volatile|secret)-([0-9]{1,6})>").expect("it is a constant")
});

/// What must not be recorded, beside temporary paths.
#[derive(Clone)]
pub(crate) struct Rules {
    secrets: Secrets,
    /// Those of `secrets` that are known by their text, and not by their shape.
    known: Secrets,
    volatile: Vec<Pattern>,
    /// Whether the requests are those of a judge.
    pub(super) is_judge: bool,
}

impl Rules {
    /// Starts with the environment's keys, and those that `model` has.
    pub(crate) fn new(model: Option<&dyn Model>) -> Self {
        let secrets = Secrets::for_storage(model.map(Model::keys).unwrap_or_default());
        let secrets = secrets.expect(FEW);
        Self {
            known: Secrets::new(secrets.texts()).expect(FEW),
            secrets,
            volatile: Vec::new(),
            is_judge: false,
        }
    }

    pub(crate) fn add_secret(&mut self, secret: &str) {
        self.secrets
            .add([secret])
            .and(self.known.add([secret]))
            .expect(FEW);
    }

    pub(crate) fn add_volatile(&mut self, pattern: &str) -> Result<(), Error> {
        let pattern = Pattern::new(pattern)?;
        pattern.find("a")?;
        self.volatile.push(pattern);
        Ok(())
    }

    /// The judge is shown what has been scrubbed already.
    pub(crate) fn for_judge(&self) -> Self {
        Self {
            volatile: Vec::new(),
            is_judge: true,
            ..self.clone()
        }
    }

    /// `text` as it may be stored or shown.
    pub(crate) fn mask(&self, text: &str) -> String {
        self.secrets.mask(text).into_owned()
    }

    /// Whether a binary file holds what would be masked in text.
    pub(crate) fn finds_secret(&self, bytes: &[u8]) -> bool {
        !self
            .secrets
            .find(&String::from_utf8_lossy(bytes))
            .is_empty()
    }

    /// `text` as a check sees it. One that looks for a leaked token must be able to find it.
    pub(crate) fn mask_known(&self, text: &str) -> String {
        self.known.mask(text).into_owned()
    }

    /// As [`mask`](Self::mask), with a numbered credential like any other.
    pub(super) fn mask_all_alike(&self, text: &str) -> String {
        let alike = PLACEHOLDER.replace_all(text, |found: &Captures<'_>| match &found[1] {
            "secret" => "***".to_owned(),
            _ => found[0].to_owned(),
        });
        self.mask(&alike)
    }
}

/// Goes through one request in order, and numbers what it takes out.
///
/// A longer conversation starts with the same messages, so the numbers stay as it grows, and
/// nothing has to be remembered between requests.
pub(crate) struct Scrubber<'a> {
    rules: &'a Rules,
    paths: Vec<String>,
    /// One for each match. Two may be equal in one run and differ in the next.
    values: Vec<String>,
    /// What looks like a credential. A replay finds it where the recorded run did.
    pub(crate) credentials: Vec<String>,
}

impl<'a> Scrubber<'a> {
    pub(crate) fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            paths: Vec::new(),
            values: Vec::new(),
            credentials: Vec::new(),
        }
    }

    pub(crate) fn rules(&self) -> &'a Rules {
        self.rules
    }

    /// `text` without secrets and temporary paths.
    pub(crate) fn portable(&mut self, text: &str) -> String {
        self.learn(text);
        self.without_paths(&self.rules.mask(text))
    }

    /// Notes the credentials in what a model is given, since it may repeat them.
    pub(crate) fn learn(&mut self, text: &str) {
        let text = self.rules.known.mask(text);
        for found in self
            .rules
            .secrets
            .find(&text)
            .into_iter()
            .filter_map(|span| text.get(span))
        {
            let is_new = || self.credentials.iter().all(|known| known != found);
            if found.len() >= SHORTEST_CARRIED && self.credentials.len() < CARRIED && is_new() {
                self.credentials.push(found.to_owned());
            }
        }
    }

    pub(crate) fn without_paths(&mut self, text: &str) -> String {
        let numbered = TEMPORARY.replace_all(text, |found: &Captures<'_>| {
            let known = self.paths.iter().position(|path| *path == found[0]);
            let index = known.unwrap_or_else(|| {
                self.paths.push(found[0].to_owned());
                self.paths.len() - 1
            });
            format!("<temp-{}>", index + 1)
        });
        numbered.into_owned()
    }

    /// What a user or a tool wrote, as it is in every run and every checkout.
    pub(crate) fn stable(&mut self, text: &str) -> String {
        let mut text = self.portable(&text.replace("\r\n", "\n"));
        for pattern in &self.rules.volatile {
            let replaced = pattern.replace(&text, "<volatile>", |value| {
                if self.values.len() < CARRIED {
                    self.values.push(value.into_owned());
                }
            });
            // A pattern that cannot run hides nothing, so what it is for shows as stale.
            text = replaced.unwrap_or(text);
        }
        text
    }

    pub(super) fn request(&mut self, request: &Request) -> (Terms, Vec<Entry>) {
        let system = self.stable(request.system());
        let tools = request.tools().iter().map(|tool| {
            let (description, schema) = match tool.name() {
                SUBMIT => ("", tool.schema()),
                name if is_built_in(name, tool.description()) => ("", &Value::Null),
                _ => (tool.description(), tool.schema()),
            };
            Tool {
                name: tool.name().to_owned(),
                description: self.stable(description),
                schema: rewrite(schema, &mut |text| self.portable(text)),
            }
        });
        let terms = Terms {
            model: request.model().to_owned(),
            temperature: request.temperature(),
            max_tokens: request.max_tokens(),
            system,
            tools: tools.collect(),
            tool_choice: match request.tool_choice() {
                ToolChoice::Required => Some(Choice::Required),
                ToolChoice::None => Some(Choice::None),
                _ => None,
            },
            output_schema: (request.output_schema())
                .map(|schema| rewrite(schema, &mut |text| self.portable(text))),
        };
        let messages = request.messages().iter();
        (terms, messages.map(|message| self.entry(message)).collect())
    }

    fn entry(&mut self, message: &Message) -> Entry {
        match message {
            Message::Assistant(response) => self.answer(response),
            Message::Tool(result) => Entry::Tool {
                name: self.rules.mask(result.name()),
                output: self.stable(result.content()),
                images: result.images().iter().map(digest).collect(),
                is_error: result.is_error(),
            },
            Message::Image(image) => Entry::Image(digest(image)),
            other => Entry::User(self.stable(other.text())),
        }
    }

    pub(super) fn answer(&self, response: &Response) -> Entry {
        let text = self.written(response.text());
        let calls = response.tool_calls().iter().map(|call| {
            let arguments = call.arguments().map_or_else(Value::from, Value::clone);
            Call {
                name: self.rules.mask(call.name()),
                arguments: rewrite(&arguments, &mut |text| self.argument(text)),
                malformed: call.arguments().is_err(),
            }
        });
        Entry::Assistant {
            text,
            calls: calls.collect(),
        }
    }

    /// What the model wrote. A path that it made up stays, since a replay would have none to fill in.
    pub(crate) fn written(&self, text: &str) -> String {
        let mut paths: Vec<_> = (1..).zip(&self.paths).collect();
        paths.sort_by_key(|(_, path)| Reverse(path.len()));
        let replace = |text: String, (number, path): (u32, &String)| {
            text.replace(path, &format!("<temp-{number}>"))
        };
        let number = |text: String, (number, credential): (u32, &String)| {
            text.replace(credential, &format!("<secret-{number}>"))
        };
        let text = (1..).zip(&self.credentials).fold(text.to_owned(), number);
        paths.into_iter().fold(self.rules.mask(&text), replace)
    }

    /// A model may pass on a volatile value, such as an id that a tool made up.
    fn argument(&self, text: &str) -> String {
        let text = self.written(text);
        let mut values: Vec<_> = (1..).zip(&self.values).collect();
        values.retain(|(_, value)| value.len() >= SHORTEST_CARRIED && text.contains(*value));
        values.sort_by_key(|(_, value)| Reverse(value.len()));
        values.into_iter().fold(text, |text, (number, value)| {
            text.replace(value, &format!("<volatile-{number}>"))
        })
    }

    /// A recorded answer with this run's paths and values. The calls' ids start with `id`.
    pub(super) fn restore(
        &self,
        text: &str,
        calls: &[Call],
        id: &str,
        update: impl Fn(&str) -> String,
    ) -> Response {
        let numbered = (1..).zip(calls);
        numbered.fold(
            Response::new(self.fill(text)),
            |response, (number, call)| {
                let id = format!("{id}_{number}");
                let arguments = rewrite(&call.arguments, &mut |text| self.fill(&update(text)));
                response.with_tool_call(match arguments {
                    Value::String(text) if call.malformed => {
                        ToolCall::malformed(id, &call.name, text)
                    }
                    arguments => ToolCall::new(id, &call.name, arguments),
                })
            },
        )
    }

    pub(crate) fn fill(&self, text: &str) -> String {
        let filled = PLACEHOLDER.replace_all(text, |found: &Captures<'_>| {
            let taken = match &found[1] {
                "temp" => &self.paths,
                "volatile" => &self.values,
                _ => &self.credentials,
            };
            let index = found[2].parse::<usize>().ok();
            let value = index.and_then(|number| taken.get(number.checked_sub(1)?));
            value.cloned().unwrap_or_else(|| found[0].to_owned())
        });
        filled.into_owned()
    }
}

/// `value` with each string and key changed, and its keys sorted whatever serde_json's features.
pub(crate) fn rewrite(value: &Value, change: &mut dyn FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| rewrite(item, change)).collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| *key);
            let changed = fields.into_iter();
            changed
                .map(|(key, field)| (change(key), rewrite(field, change)))
                .collect()
        }
        other => other.clone(),
    }
}

fn digest(image: &Image) -> String {
    text::digest(image.bytes())
}
