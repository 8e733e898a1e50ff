//! A folder of skills, and runtimes with scripted models.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_eval::{Evals, Outcome, Record, Runner, Status};
use include_skill_runtime::process::{Executor, LocalExecutor};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Runtime, RuntimeBuilder};
use serde_json::{Value, json};

pub(crate) const RECORDING: &str = "tea/evals/recordings/1.recording.json";

pub(crate) struct Skills(tempfile::TempDir);

impl Skills {
    /// The skill `tea`, with one eval that has these keys.
    pub(crate) fn tea(keys: Value) -> Self {
        let skills = Self(tempfile::tempdir().unwrap());
        skills.skill("tea", "", "Steep for 3 minutes.");
        skills.eval(keys);
        skills
    }

    pub(crate) fn eval(&self, mut keys: Value) {
        let fields = keys.as_object_mut().unwrap();
        fields.entry("id").or_insert(json!(1));
        fields.entry("prompt").or_insert(json!("How long?"));
        self.write(
            "tea/evals/evals.json",
            format!("{:#}", json!({ "evals": [keys] })),
        );
    }

    pub(crate) fn skill(&self, name: &str, fields: &str, body: &str) {
        let source =
            format!("---\nname: {name}\ndescription: Makes {name}.\n{fields}\n---\n{body}\n");
        self.write(&format!("{name}/SKILL.md"), source);
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        self.read(path).parse().unwrap()
    }

    pub(crate) fn evals(&self) -> Evals {
        Evals::load(self.root()).unwrap()
    }

    pub(crate) fn runner(&self, builder: RuntimeBuilder) -> Runner {
        Runner::new(&builder.build().unwrap(), self.evals())
    }

    pub(crate) fn recorder(&self, model: &ScriptedModel) -> Runner {
        self.runner(with(model)).record(Record::Needed)
    }

    pub(crate) async fn all(&self, runner: &Runner) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let evals = self.evals();
        let mut plan = runner.plan(&evals).await;
        while let Some(outcome) = plan.next().await {
            outcomes.push(outcome);
        }
        outcomes
    }

    pub(crate) async fn first(&self, runner: Runner) -> Outcome {
        self.all(&runner).await.remove(0)
    }

    pub(crate) async fn record(&self, turns: impl IntoIterator<Item = Turn>) -> Outcome {
        self.first(self.recorder(&ScriptedModel::new(turns))).await
    }

    /// Replays with no model named, and a provider that must not be called.
    pub(crate) async fn replay(&self) -> Outcome {
        self.first(self.runner(offline())).await
    }
}

pub(crate) fn with(model: &ScriptedModel) -> RuntimeBuilder {
    offline().model("test/scripted").provider(model.clone())
}

pub(crate) fn offline() -> RuntimeBuilder {
    let builder = Runtime::builder().provider(ScriptedModel::from_fn(|_| {
        panic!("a replay called the model")
    }));
    match LocalExecutor::sandboxed().check() {
        Ok(()) => builder,
        // The scripts are the tests' own, and what is tested here is not the sandbox.
        Err(_) => builder.executor(LocalExecutor::unconfined()),
    }
}

pub(crate) fn contains(text: &str) -> Value {
    json!({ "assertions": [{ "type": "contains", "value": text }] })
}

pub(crate) fn runs_script(path: &str, args: &[&str]) -> Turn {
    Turn::call(
        "run_skill_script",
        json!({ "skill": "tea", "path": path, "args": args }),
    )
}

pub(crate) fn verdicts(passed: &[bool]) -> Turn {
    let verdict = |(number, passed): (u32, &bool)| {
        (
            number.to_string(),
            json!({ "evidence": format!("evidence {number}"), "passed": passed }),
        )
    };
    Turn::call("submit_result", (1..).zip(passed).map(verdict).collect())
}

/// Checks the status, and that the text has each of `parts`.
#[track_caller]
pub(crate) fn expect(outcome: &Outcome, status: Status, parts: &[&str]) {
    assert_eq!(outcome.status(), status, "{outcome}");
    for part in parts {
        assert!(
            outcome.to_string().contains(part),
            "no {part:?} in:\n{outcome}"
        );
    }
}
