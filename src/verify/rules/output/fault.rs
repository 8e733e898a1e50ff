//! A place in the output, and the ways in which a skill can be wrong of it.

use std::ops::Range;

use super::shape::{Shape, with_article};
use crate::verify::check::{did_you_mean, is_placeholder, listing, shown, similar};

/// A part of the output, with its path as jq writes it.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub(super) shape: Shape<'a>,
    pub(super) path: String,
}

/// The message goes on from "the output of `tool stats`".
pub(super) struct Fault {
    pub(super) span: Range<usize>,
    pub(super) message: String,
    pub(super) help: String,
}

impl<'a> Part<'a> {
    pub(super) const UNKNOWN: Self = Self {
        shape: Shape::UNKNOWN,
        path: String::new(),
    };

    fn name(&self) -> &str {
        if self.path.is_empty() {
            "."
        } else {
            &self.path
        }
    }

    pub(super) fn field(&self, name: &str, span: Range<usize>) -> Result<Self, Fault> {
        let path = format!("{}.{}", self.path, shown(name));
        match self.shape.field(name) {
            Some(shape) => Ok(Self { shape, path }),
            None => Err(Fault {
                span,
                message: format!("has no field `{path}`"),
                help: self.shape.field_help(name, self.name()),
            }),
        }
    }

    pub(super) fn items(&self) -> Self {
        Self {
            shape: self.shape.items(),
            path: format!("{}[]", self.name()),
        }
    }

    pub(super) fn in_array(self) -> Self {
        let path = self
            .path
            .strip_suffix("[]")
            .unwrap_or(&self.path)
            .to_owned();
        Self {
            shape: self.shape.in_array(),
            path,
        }
    }

    /// Fails unless it can be of one of these JSON types.
    pub(super) fn expect(&self, kinds: &[&str], span: Range<usize>) -> Result<(), Fault> {
        if kinds.iter().any(|kind| self.shape.can_be(kind)) {
            return Ok(());
        }
        let has = self.shape.described();
        let message = match self.path.as_str() {
            "" => format!("is {has}, and not {}", with_article(kinds[0])),
            path => format!("has {has} at `{path}`, and not {}", with_article(kinds[0])),
        };
        Err(Fault {
            span,
            message,
            help: format!("write it as {has}"),
        })
    }

    /// Fails if its strings are listed, and this is none of them.
    pub(super) fn expect_string(&self, text: &str, span: Range<usize>) -> Result<(), Fault> {
        let is_described = |names: &[&str]| {
            text.contains(['|', '/', ' '])
                || text == "string"
                || (is_placeholder(text)
                    && !names.iter().any(|name| name.eq_ignore_ascii_case(text)))
        };
        match self.shape.strings() {
            Some(names) if !names.contains(&text) && !is_described(&names) => Err(Fault {
                span,
                message: format!("never has \"{}\" at `{}`", shown(text), self.name()),
                help: similar(text, &names)
                    .map_or_else(|| listing("values", self.name(), &names), did_you_mean),
            }),
            _ => Ok(()),
        }
    }
}
