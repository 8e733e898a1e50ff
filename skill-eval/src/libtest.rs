//! Makes each eval a test that `cargo test` and nextest can list and filter.

use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, mem};

use libtest_mimic::{Arguments, Trial};

use crate::outcome::{Outcome, Status};
use crate::recording::recorder::{RECORD_VARIABLE, requested};
use crate::run::runner::Runner;
use crate::run::settings::Record;
use crate::text::for_terminal;

impl Runner {
    /// Runs each eval as a test named `skill::id`. Call it from the `main` of a test that has
    /// `harness = false`, outside any Tokio runtime.
    ///
    /// `INCLUDE_SKILL_RECORD=1` records what is missing, stale or failed, and `=all` everything.
    /// `=accept` is `1` with [`accept`](Self::accept).
    pub fn test(self) -> ExitCode {
        let runner = Arc::new(match requested().as_deref() {
            Some("all") => self.record(Record::All),
            Some("accept") => self.record(Record::Needed).accept(),
            Some(_) => self.record(Record::Needed),
            None => self,
        });
        // One for all tests, since a provider keeps its connections from one to the next.
        let tokio = match tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
        {
            Ok(tokio) => Arc::new(tokio),
            Err(error) => return fail(&error),
        };
        let outcomes = Arc::new(Mutex::new(Vec::new()));
        let trials = runner.0.evals.iter().cloned().map(|eval| {
            let (runner, tokio, outcomes) = (runner.clone(), tokio.clone(), outcomes.clone());
            Trial::test(for_terminal(&eval.name()), move || {
                let outcome = tokio.block_on(runner.run(&eval));
                let has_passed = match runner.0.min_pass_rate {
                    Some(share) => outcome.reaches(share),
                    None => outcome.status() == Status::Passed,
                };
                let failure = (!has_passed).then(|| explain(&outcome));
                outcomes
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(outcome);
                failure.map_or(Ok(()), |failure| Err(failure.into()))
            })
        });
        let conclusion = libtest_mimic::run(&Arguments::from_args(), trials.collect());
        let mut outcomes = mem::take(&mut *outcomes.lock().unwrap_or_else(PoisonError::into_inner));
        outcomes.sort_by_cached_key(|outcome: &Outcome| outcome.eval().name());
        // Listing the tests must not replace the last report with an empty one.
        if !outcomes.is_empty()
            && let Err(error) = runner.summarize(&outcomes)
        {
            return fail(&error);
        }
        conclusion.exit_code()
    }
}

fn explain(outcome: &Outcome) -> String {
    if outcome.status() == Status::Error {
        return outcome.to_string();
    }
    let package = env::var("CARGO_PKG_NAME").map(|name| format!(" -p {name}"));
    // Cargo names the program after the test, with `_` for `-`, which a glob takes either way.
    let program = env::current_exe().unwrap_or_default();
    let stem = program.file_stem().unwrap_or_default().to_string_lossy();
    let test = stem
        .rsplit_once('-')
        .map(|(name, _hash)| match name.contains('_') {
            true => format!(" --test '{}'", name.replace('_', "?")),
            false => format!(" --test {name}"),
        });
    let (aim, value) = match outcome.is_held_back {
        true => ("accept the newer run", "accept"),
        false => ("record it again", "1"),
    };
    let command = format!(
        "{RECORD_VARIABLE}={value} cargo test{}{} -- --exact {}",
        package.unwrap_or_default(),
        test.unwrap_or_default(),
        shlex::try_quote(&outcome.eval().name()).unwrap_or_default(),
    );
    format!("{outcome}\nto {aim}: {}", for_terminal(&command))
}

fn fail(error: &dyn std::error::Error) -> ExitCode {
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
