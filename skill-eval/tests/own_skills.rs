//! Replays the evals of the skills in `skills/`.
//!
//! They were recorded with SmolLM2-135M-Instruct, which is far too small for these skills: it failed 12
//! of the first 15 evals, and those that remain were chosen because it passes them. They show that real
//! recordings replay, and say little of how good the skills are.
//!
//! To record them again, serve that model with `llama-server --jinja --port 18432`, and run:
//!
//! ```sh
//! cargo run -p include-skill-cli -- eval skills --record --model openai/SmolLM2-135M-Instruct \
//!   --base-url http://127.0.0.1:18432/v1 --temperature 0 --max-tokens 200 --result-mode native
//! ```

use std::error::Error;
use std::process::ExitCode;

use include_skill_eval::{Evals, Runner};
use include_skill_runtime::Runtime;
use include_skill_runtime::process::{Executor, LocalExecutor};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut builder = Runtime::builder();
    if let Err(error) = LocalExecutor::sandboxed().check() {
        eprintln!("the skills' scripts run unconfined: {error}");
        builder = builder.executor(LocalExecutor::unconfined());
    }
    Ok(Runner::new(&builder.build()?, Evals::load("../skills")?).test())
}
