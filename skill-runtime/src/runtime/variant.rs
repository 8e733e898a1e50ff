//! Makes a runtime from another, so that an eval has the host's tools, guards and sandbox.
#![allow(missing_docs)]

use std::path::PathBuf;
use std::sync::Arc;

use include_skill_core::Skill;

use super::Runtime;
use crate::error::Error;
use crate::model::Model;
use crate::routing;
use crate::session::{Config, ResultMode, Settings};
use crate::skills::{Entry, Registry, Source};
use crate::tools::{self, AnyTool};
use crate::workspace::WorkspaceConfig;

/// What the host chose for the settings that a [`Variant`] replaces, and its temperature.
pub struct Defaults {
    pub provider: Arc<dyn Model>,
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub result_mode: ResultMode,
    pub workspace: Option<PathBuf>,
}

/// All that differs between the two runtimes.
pub struct Variant {
    pub provider: Arc<dyn Model>,
    pub model: String,
    pub result_mode: ResultMode,
    /// A skill is trusted unless the first runtime has an untrusted one of its name.
    pub offered: Vec<Skill>,
    /// Skills that are not in the catalog.
    pub hidden: Vec<Skill>,
    /// A canonical path.
    pub workspace: Option<PathBuf>,
    /// Whether to grant `Read`, if no tool has that name.
    pub allows_read: bool,
}

impl Runtime {
    #[doc(hidden)]
    pub fn __defaults(&self) -> Defaults {
        let settings = &self.0.settings;
        Defaults {
            provider: Arc::clone(&self.0.provider),
            model: settings.model.clone(),
            temperature: settings.temperature,
            result_mode: settings.result_mode,
            workspace: self.0.workspace.folder.clone(),
        }
    }

    #[doc(hidden)]
    pub fn __variant(&self, variant: Variant) -> Result<Self, Error> {
        let config = &self.0;
        routing::check(&variant.model)?;
        let entry = |skill: Skill, is_hidden| {
            let known = config.registry.get(skill.name());
            let source = known.map_or(Source::Trusted, |known| known.source);
            Entry {
                is_hidden,
                ..Entry::new(skill, source)
            }
        };
        // A refused skill stays refused, and its guards stay armed.
        let refused = config
            .registry
            .iter()
            .filter(|entry| entry.refusal.is_some());
        let entries = (variant.offered.into_iter().map(|skill| entry(skill, false)))
            .chain(variant.hidden.into_iter().map(|skill| entry(skill, true)))
            .chain(refused.cloned())
            .map(|entry| (entry.name().to_owned(), entry));

        let mut tools = config.tools.clone();
        let is_read = |tool: &AnyTool| tool.definition.name().eq_ignore_ascii_case("Read");
        if variant.allows_read && !tools.iter().any(is_read) {
            tools.push(AnyTool::new(tools::files::read::Read));
        }
        let registry = Registry::new(entries.collect(), config.settings.limits.catalog)?;
        let trusted = Arc::new(registry.trusted());
        Ok(Self(Arc::new(Config {
            settings: Settings {
                model: Some(variant.model),
                result_mode: variant.result_mode,
                ..config.settings.clone()
            },
            registry,
            findings: Default::default(),
            router: config.router.clone(),
            provider: variant.provider,
            stored: Arc::clone(&config.stored),
            tools,
            workspace: Arc::new(WorkspaceConfig {
                folder: variant.workspace,
                copies: Arc::default(),
                trusted,
                keeps_files: false,
                keeps_scratch: false,
                ..WorkspaceConfig::clone(&config.workspace)
            }),
        })))
    }
}
