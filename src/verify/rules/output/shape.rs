//! What a JSON Schema allows at one place of a value.

use serde_json::Value as Json;

use crate::verify::check::{did_you_mean, listing, similar};

/// The schemas of which a value may fit any, each with the document that its `$ref`s point into.
/// `allOf` is read as `anyOf`, which can only let more pass.
#[derive(Clone, Default)]
pub(super) struct Shape<'a> {
    schemas: Vec<(&'a Json, &'a Json)>,
    /// How many arrays a filter has put around such a value.
    arrays: usize,
}

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

impl<'a> Shape<'a> {
    /// Anything at all.
    pub(super) const UNKNOWN: Self = Self {
        schemas: Vec::new(),
        arrays: 0,
    };

    pub(super) fn of(roots: impl IntoIterator<Item = &'a Json>) -> Self {
        Self::new(roots.into_iter().map(|root| (root, root)).collect())
    }

    fn new(mut pending: Vec<(&'a Json, &'a Json)>) -> Self {
        let mut schemas: Vec<(&Json, &Json)> = Vec::new();
        while let Some((schema, root)) = pending.pop() {
            if schemas
                .iter()
                .any(|&(known, _)| std::ptr::eq(known, schema))
            {
                continue;
            }
            let before = pending.len();
            if let Some(reference) = schema["$ref"].as_str() {
                match reference.strip_prefix('#').and_then(|it| root.pointer(it)) {
                    Some(target) => pending.push((target, root)),
                    None => return Self::UNKNOWN,
                }
            }
            let parts = COMBINATORS.iter().filter_map(|key| schema[key].as_array());
            pending.extend(parts.flatten().map(|part| (part, root)));
            let says_something = ["const", "enum", "properties", "type"]
                .iter()
                .any(|key| schema.get(key).is_some());
            if pending.len() == before && !says_something {
                return Self::UNKNOWN;
            }
            schemas.push((schema, root));
        }
        Self { schemas, arrays: 0 }
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.schemas.is_empty() && self.arrays == 0
    }

    pub(super) fn in_array(mut self) -> Self {
        self.arrays += 1;
        self
    }

    /// The JSON types, of which `integer` is one.
    pub(super) fn types(&self) -> Vec<&'a str> {
        let mut types = Vec::new();
        for (schema, _) in &self.schemas {
            let listed = schema["type"].as_array().into_iter().flatten();
            types.extend(listed.chain([&schema["type"]]).filter_map(Json::as_str));
            types.extend(schema.get("properties").map(|_| "object"));
            types.extend(constants(schema).map(|constant| match constant {
                Json::Null => "null",
                Json::Bool(_) => "boolean",
                Json::Number(_) => "number",
                Json::String(_) => "string",
                Json::Array(_) => "array",
                Json::Object(_) => "object",
            }));
        }
        types.sort_unstable();
        types.dedup();
        if self.arrays > 0 {
            vec!["array"]
        } else {
            types
        }
    }

    pub(super) fn can_be(&self, kind: &str) -> bool {
        self.is_unknown() || self.types().contains(&kind)
    }

    /// "a string or null"
    pub(super) fn described(&self) -> String {
        let types: Vec<&str> = self.types().into_iter().map(with_article).collect();
        types.join(" or ")
    }

    /// The shape of a field, or `None` if there is no such field.
    pub(super) fn field(&self, name: &str) -> Option<Self> {
        if self.is_unknown() {
            return Some(Self::UNKNOWN);
        }
        let mut found = Vec::new();
        for &(schema, root) in self.schemas.iter().filter(|_| self.arrays == 0) {
            match schema["properties"].get(name) {
                Some(field) => found.push((field, root)),
                None => found.extend(other_fields(schema).map(|field| (field, root))),
            }
        }
        (!found.is_empty()).then(|| Self::new(found))
    }

    /// The shape of an array's items, or of a map's values.
    pub(super) fn items(&self) -> Self {
        if self.arrays > 0 {
            return Self {
                schemas: self.schemas.clone(),
                arrays: self.arrays - 1,
            };
        }
        let mut found = Vec::new();
        for &(schema, root) in &self.schemas {
            let tuple = schema["prefixItems"].as_array().into_iter().flatten();
            let fields = schema["properties"]
                .as_object()
                .into_iter()
                .flat_map(|it| it.values());
            let all = tuple
                .chain(schema.get("items"))
                .chain(fields)
                .chain(other_fields(schema));
            found.extend(all.map(|item| (item, root)));
        }
        Self::new(found)
    }

    /// Whether any type of its document has a field of this name.
    pub(super) fn has_anywhere(&self, name: &str) -> bool {
        fn has(schema: &Json, name: &str) -> bool {
            let values = schema.as_object().into_iter().flat_map(|it| it.values());
            let mut parts = values.chain(schema.as_array().into_iter().flatten());
            schema["properties"].get(name).is_some() || parts.any(|part| has(part, name))
        }
        self.schemas.iter().any(|(_, root)| has(root, name))
    }

    /// The strings that it can be, if they are listed.
    pub(super) fn strings(&self) -> Option<Vec<&'a str>> {
        let mut strings = Vec::new();
        for &(schema, root) in &self.schemas {
            let alone = Self {
                schemas: vec![(schema, root)],
                arrays: 0,
            };
            if alone.can_be("string") && constants(schema).next().is_none() {
                return None;
            }
            strings.extend(constants(schema).filter_map(Json::as_str));
        }
        strings.sort_unstable();
        strings.dedup();
        (!strings.is_empty() && self.arrays == 0).then_some(strings)
    }

    /// What to write in place of a field that it lacks. `owner` is its path.
    pub(super) fn field_help(&self, name: &str, owner: &str) -> String {
        if !self.can_be("object") {
            let advice = if self.can_be("array") {
                ", so take its items first, with `[]`"
            } else {
                ""
            };
            return format!("`{owner}` is {}{advice}", self.described());
        }
        let fields = self
            .schemas
            .iter()
            .filter_map(|(schema, _)| schema["properties"].as_object());
        let mut names: Vec<&str> = fields
            .flat_map(|it| it.keys())
            .map(String::as_str)
            .collect();
        names.sort_unstable();
        names.dedup();
        similar(name, &names).map_or_else(|| listing("fields", owner, &names), did_you_mean)
    }
}

pub(super) fn with_article(kind: &str) -> &str {
    match kind {
        "array" => "an array",
        "boolean" => "a boolean",
        "integer" => "an integer",
        "number" => "a number",
        "object" => "an object",
        "string" => "a string",
        other => other,
    }
}

fn constants(schema: &Json) -> impl Iterator<Item = &Json> {
    let listed = schema["enum"].as_array().into_iter().flatten();
    listed.chain(schema.get("const"))
}

/// The schemas of the fields that have no name here. A struct's schema permits any, and yet the
/// struct never prints one, so only a map counts.
fn other_fields(schema: &Json) -> impl Iterator<Item = &Json> {
    static ANY: Json = Json::Bool(true);
    let keys = ["additionalProperties", "unevaluatedProperties"];
    let open = keys.into_iter().filter_map(|key| schema.get(key));
    let patterns = schema["patternProperties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let describing = ["$ref", "patternProperties", "properties"]
        .iter()
        .chain(&keys)
        .chain(&COMBINATORS);
    let is_bare =
        schema["type"] == "object" && describing.clone().all(|key| schema.get(key).is_none());
    open.filter(|it| **it != false)
        .chain(patterns)
        .chain(is_bare.then_some(&ANY))
}
