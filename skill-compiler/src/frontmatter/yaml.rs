//! YAML as a tree with byte spans. No other module names the parser.

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span};
use include_skill_format::Value;
use include_skill_format::lint::Lint;
use include_skill_format::value::{Kind, scalar, unpack};

const DEPTH: usize = 32;
const NODES: usize = 10_000;
/// Aliases of one long scalar stay under the node limit, so the text is bounded too.
const BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) span: Range<usize>,
    pub(crate) packed: String,
    /// A list's items, or a map's keys and values in turn.
    pub(crate) children: Vec<Node>,
    height: usize,
    nodes: usize,
}

impl Node {
    pub(crate) fn scalar(kind: Kind, text: &str, span: Range<usize>) -> Self {
        let mut packed = String::new();
        kind.pack(text, &mut packed);
        Self {
            span,
            packed,
            children: Vec::new(),
            height: 0,
            nodes: 1,
        }
    }

    pub(crate) fn collection(kind: Kind, children: Vec<Node>, span: Range<usize>) -> Self {
        let content: String = children.iter().map(|child| child.packed.as_str()).collect();
        let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
        let nodes = 1 + children.iter().map(|child| child.nodes).sum::<usize>();
        Self {
            children,
            height,
            nodes,
            ..Self::scalar(kind, &content, span)
        }
    }

    pub(crate) fn value(&self) -> Value<'_> {
        unpack(&self.packed)
    }

    /// A scalar's text as it is, which for a key is its name.
    pub(crate) fn text(&self) -> &str {
        scalar(self.value()).unwrap_or_default()
    }

    /// A map's keys and values; nothing for any other node.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Node, &Node)> + Clone {
        let children = if self.value().as_map().is_some() {
            &self.children[..]
        } else {
            &[]
        };
        children.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Node> {
        let (_, value) = self
            .entries()
            .find(|(key, _)| include_skill_format::fields::same_field(key.text(), name))?;
        (!include_skill_format::fields::is_unset(value.value())).then_some(value)
    }
}

pub(crate) struct Fault {
    pub(crate) lint: Lint,
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: &'static str,
}

impl Fault {
    fn limit(span: Range<usize>, what: &str) -> Self {
        let message = format!("the frontmatter {what}, which is the limit");
        Self {
            lint: Lint::LimitExceeded,
            span,
            message,
            help: "move the data into a file of the skill",
        }
    }

    fn too_deep(span: Range<usize>) -> Self {
        Self::limit(span, "nests more than 32 levels deep")
    }

    fn invalid(span: Range<usize>, what: &str, help: &'static str) -> Self {
        Self {
            lint: Lint::InvalidYaml,
            span,
            message: format!("invalid YAML: {what}"),
            help,
        }
    }

    fn syntax(error: &ScanError, text: &str, offset: usize) -> Self {
        // A fault at the very end is shown on the last line, and not on the closing `---`.
        let at = offset
            + error
                .marker()
                .byte_offset()
                .unwrap_or(0)
                .min(text.trim_end().len());
        let help = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return Self::too_deep(at..at + 1),
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabInIndentation
            | ErrorKind::TabInPlainScalar
            | ErrorKind::TabAtBlockScalarStart => "indent with spaces, not tabs",
            ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
                "quote a value that holds `: `, or check this line's indentation"
            }
            ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape => {
                "between double quotes, write a backslash as `\\\\`"
            }
            ErrorKind::InvalidTrailingSingleQuotedScalar
            | ErrorKind::InvalidTrailingDoubleQuotedScalar => {
                "quote the whole value; inside it, write `\\\"` between double quotes or `''` between single ones"
            }
            ErrorKind::UnclosedQuotedScalar | ErrorKind::InvalidQuotedScalarIndent => {
                "close the quote"
            }
            ErrorKind::UnexpectedCharacter { character } if character.is_control() => {
                "remove the control character, which may come from a terminal's colour codes"
            }
            ErrorKind::UnknownAnchor => "quote a value that starts with `*`",
            ErrorKind::SimpleKeyExpected | ErrorKind::InvalidSimpleKey => {
                "write `key: value` with a plain colon and space, and indent a value's further lines"
            }
            _ => {
                "indent the keys of one map alike, close each bracket, and quote values that hold punctuation"
            }
        };
        Self::invalid(at..at + 1, &error.info(), help)
    }
}

/// Parses `text`, which starts at `offset` in its file. `None` if it holds no value at all.
pub(crate) fn parse(text: &str, offset: usize) -> Result<Option<Node>, Fault> {
    let mut tree = Tree {
        text,
        offset,
        ..Tree::default()
    };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| Fault::syntax(&error, text, offset))?;
        tree.accept(event, &span)?;
    }
    Ok(tree.root)
}

/// Where a text of any number of documents stops being YAML, and why.
pub(crate) fn fault(text: &str) -> Option<(Range<usize>, String)> {
    let error = Parser::new_from_str(text).find_map(Result::err)?;
    let Fault { lint, span, .. } = Fault::syntax(&error, text, 0);
    (lint == Lint::InvalidYaml).then(|| (span, error.info().to_string()))
}

#[derive(Default)]
struct Tree<'a> {
    text: &'a str,
    offset: usize,
    open: Vec<Open>,
    /// By their ids, which the parser counts up from 1.
    anchors: Vec<Option<Node>>,
    root: Option<Node>,
    nodes: usize,
    bytes: usize,
}

struct Open {
    kind: Kind,
    anchor: usize,
    start: usize,
    children: Vec<Node>,
}

impl Tree<'_> {
    fn accept(&mut self, event: Event<'_>, span: &Span) -> Result<(), Fault> {
        let span = span.byte_range().unwrap_or_default();
        let span = self.offset + span.start..self.offset + span.end;
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = match tag.as_deref().and_then(granit_parser::Tag::core_suffix) {
                    Some(suffix) => suffix != "str",
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let is_left_out = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let text = if is_left_out { "" } else { &value };
                self.count(1, text.len(), &span)?;
                self.attach(
                    Node::scalar(if is_plain { Kind::Plain } else { Kind::Text }, text, span),
                    anchor_id,
                )
            }
            Event::SequenceStart { anchor_id, .. } => self.open(Kind::List, anchor_id, span),
            Event::MappingStart { anchor_id, .. } => self.open(Kind::Map, anchor_id, span),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match self.open.pop() {
                Some(Open {
                    kind,
                    anchor,
                    start,
                    children,
                }) => self.attach(
                    Node::collection(kind, children, start..span.end.max(start)),
                    anchor,
                ),
                None => Ok(()),
            },
            Event::Alias { anchor_id, .. } => {
                let Some(node) = self.anchors.get(anchor_id).cloned().flatten() else {
                    return Err(Fault::invalid(
                        span,
                        "an alias stands inside its own anchor",
                        "write the value out",
                    ));
                };
                if self.open.len() + node.height > DEPTH {
                    return Err(Fault::too_deep(span));
                }
                self.count(node.nodes, node.packed.len(), &span)?;
                self.attach(Node { span, ..node }, 0)
            }
            _ => Ok(()),
        }
    }

    fn open(&mut self, kind: Kind, anchor: usize, span: Range<usize>) -> Result<(), Fault> {
        if self.open.len() == DEPTH {
            return Err(Fault::too_deep(span));
        }
        self.count(1, 0, &span)?;
        self.open.push(Open {
            kind,
            anchor,
            start: span.start,
            children: Vec::new(),
        });
        Ok(())
    }

    fn count(&mut self, nodes: usize, bytes: usize, span: &Range<usize>) -> Result<(), Fault> {
        self.nodes += nodes;
        self.bytes += bytes;
        if self.nodes > NODES {
            Err(Fault::limit(
                span.clone(),
                "has more than 10,000 nodes after aliases",
            ))
        } else if self.bytes > BYTES {
            Err(Fault::limit(
                span.clone(),
                "is larger than 1 MiB after aliases",
            ))
        } else {
            Ok(())
        }
    }

    fn attach(&mut self, mut node: Node, anchor: usize) -> Result<(), Fault> {
        if anchor != 0 {
            self.anchors
                .resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(node.clone());
        }
        let is_key = self
            .open
            .last()
            .is_some_and(|parent| parent.kind == Kind::Map && parent.children.len() % 2 == 0);
        // Keys are text. `{{name}}` in a value is a map whose key is a map.
        if is_key && node.height > 0 {
            node = Node::scalar(
                Kind::Text,
                self.source(&node.span).trim(),
                node.span.clone(),
            );
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if self.root.is_none() => self.root = Some(node),
            None => {
                return Err(Fault::invalid(
                    node.span,
                    "a second document starts here",
                    "remove the `...` or `---` before it",
                ));
            }
        }
        Ok(())
    }

    fn source(&self, span: &Range<usize>) -> &str {
        self.text
            .get(span.start - self.offset..span.end - self.offset)
            .unwrap_or_default()
    }
}
