//! Stops all recording at an error that every further run would get too.

use std::sync::{Arc, OnceLock};

use include_skill_runtime::model::{Model, ModelError, ModelErrorKind, ModelFuture, Request};

#[derive(Clone, Default)]
pub(super) struct Halt(Arc<OnceLock<ModelError>>);

impl Halt {
    pub(super) fn cause(&self) -> Option<&ModelError> {
        self.0.get()
    }

    /// Halts at an error of authentication or quota. A rate limit gets here only after the retries.
    pub(super) fn watch(&self, error: &ModelError) {
        use ModelErrorKind::{Authentication, Configuration, RateLimited};
        if matches!(error.kind(), Authentication | Configuration | RateLimited)
            || matches!(error.status(), Some(401 | 402 | 429))
            // Anthropic reports this as a bad request.
            || error.to_string().contains("credit balance")
        {
            self.0.get_or_init(|| error.clone());
        }
    }

    /// `model`, which is sent nothing more after such an error.
    pub(super) fn guard(&self, model: Arc<dyn Model>) -> Arc<dyn Model> {
        Arc::new(Guarded(self.clone(), model))
    }
}

struct Guarded(Halt, Arc<dyn Model>);

impl Model for Guarded {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        let Self(halt, model) = self;
        Box::pin(async move {
            match halt.cause() {
                Some(cause) => Err(cause.clone()),
                None => (model.complete(request).await).inspect_err(|error| halt.watch(error)),
            }
        })
    }

    fn is_configured(&self, provider: &str) -> bool {
        self.1.is_configured(provider)
    }

    fn keys(&self) -> Vec<String> {
        self.1.keys()
    }
}
