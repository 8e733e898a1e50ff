//! Writes HTML in which markup comes only from constants, and every other string is escaped.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use include_skill_format::text::printable;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::recording::scrub::Rules;

pub(super) struct Html<'a> {
    pub(super) out: String,
    pub(super) rules: &'a Rules,
}

impl Html<'_> {
    pub(super) fn markup(&mut self, markup: &'static str) -> &mut Self {
        self.out.push_str(markup);
        self
    }

    pub(super) fn markup_if(&mut self, is_wanted: bool, markup: &'static str) -> &mut Self {
        self.markup(if is_wanted { markup } else { "" })
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        let text = self.rules.mask(&text.replace("\r\n", "\n"));
        let lines: Vec<_> = text.split('\n').map(printable).collect();
        html_escape::encode_quoted_attribute_to_string(lines.join("\n"), &mut self.out);
        self
    }

    pub(super) fn code(&mut self, text: &str) -> &mut Self {
        self.markup("<pre>\n").text(text).markup("</pre>\n")
    }

    pub(super) fn picture(&mut self, media_type: &'static str, bytes: &[u8]) -> &mut Self {
        self.markup("<img alt=\"\" src=\"data:")
            .markup(media_type)
            .markup(";base64,");
        BASE64_STANDARD.encode_string(bytes, &mut self.out);
        self.markup("\">")
    }

    /// HTML in the text is shown as it is written. A link or an image is its words and its address,
    /// and leads nowhere.
    pub(super) fn markdown(&mut self, text: &str) -> &mut Self {
        let text = self.rules.mask(text);
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut open = Vec::new();
        for event in Parser::new_ext(&text, options) {
            match event {
                Event::Start(tag) => {
                    let is_heading = open.iter().rev().take(1).any(|tag| *tag == Tag::TableHead);
                    match &tag {
                        Tag::List(Some(start)) => self
                            .markup("<ol start=")
                            .text(&start.to_string())
                            .markup(">"),
                        Tag::TableCell if is_heading => self.markup("<th>"),
                        tag => self.markup(element(tag).0),
                    };
                    open.push(tag);
                    continue;
                }
                Event::End(_) => match open.pop() {
                    Some(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => self
                        .markup("</u> <small>(")
                        .text(&dest_url)
                        .markup(")</small>"),
                    tag => self.markup(tag.as_ref().map_or("", |tag| element(tag).1)),
                },
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
                Event::Code(text) => self.markup("<code>").text(&text).markup("</code>"),
                Event::SoftBreak | Event::HardBreak => self.markup("<br>"),
                Event::Rule => self.markup("<hr>"),
                Event::TaskListMarker(is_done) => {
                    self.markup(if is_done { "☑ " } else { "☐ " })
                }
                _ => continue,
            };
        }
        self
    }
}

/// What opens and closes it.
fn element(tag: &Tag<'_>) -> (&'static str, &'static str) {
    match tag {
        Tag::Paragraph => ("<p>", "</p>\n"),
        Tag::Heading { level, .. } if (*level as u8) < 3 => ("<h5>", "</h5>\n"),
        Tag::Heading { .. } => ("<h6>", "</h6>\n"),
        Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>\n"),
        Tag::CodeBlock(_) | Tag::HtmlBlock => ("<pre><code>", "</code></pre>\n"),
        Tag::List(Some(_)) => ("<ol>", "</ol>\n"),
        Tag::List(None) => ("<ul>", "</ul>\n"),
        Tag::Item => ("<li>", "</li>\n"),
        Tag::Table(_) => ("<div class=wide><table>", "</table></div>\n"),
        Tag::TableHead | Tag::TableRow => ("<tr>", "</tr>\n"),
        Tag::TableCell => ("<td>", ""),
        Tag::Emphasis => ("<em>", "</em>"),
        Tag::Strong => ("<strong>", "</strong>"),
        Tag::Strikethrough => ("<del>", "</del>"),
        Tag::Link { .. } | Tag::Image { .. } => ("<u>", "</u>"),
        _ => ("", ""),
    }
}
