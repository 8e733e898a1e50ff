//! What CommonMark finds in a text. No other module names the parser.

use std::ops::Range;

use include_skill_format::check::Link;
use include_skill_format::markdown;
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

/// The links that CommonMark finds, but for those in code. It would miss the code inside HTML tags.
pub(crate) fn links(body: &str) -> Vec<Link> {
    /// After a longer title, the whole link is marked and not just its target.
    const TITLE: usize = 256;

    let link = |(event, span): (Event<'_>, Range<usize>)| match event {
        Event::Start(Tag::Link {
            link_type: LinkType::Email,
            ..
        }) => None,
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            // Images nest, so searching the whole of each would read the inner ones again and again.
            let mut tail = span
                .end
                .saturating_sub(dest_url.len() + TITLE)
                .max(span.start)..span.end;
            let from = tail.find(|&at| body.is_char_boundary(at))?;
            let written = body
                .get(from..span.end)?
                .rfind(&*dest_url)
                .map(|at| from + at);
            Some((
                written.map_or(span, |at| at..at + dest_url.len()),
                dest_url.into_string(),
            ))
        }
        _ => None,
    };
    let (mut links, mut has_html) = (Vec::new(), false);
    for (event, span) in Parser::new(body).into_offset_iter() {
        has_html |= matches!(event, Event::Html(_));
        links.extend(link((event, span)));
    }
    if has_html {
        let code = markdown::code(body);
        links.retain(|(span, _)| !markdown::is_in_code(&code, span.start));
    }
    links
}

/// The text of each heading, and all the HTML in one.
pub(crate) fn headings_and_html(body: &str) -> (Vec<String>, String) {
    let (mut titles, mut html, mut title) = (Vec::new(), String::new(), None);
    for event in Parser::new(body) {
        match (event, &mut title) {
            (Event::Start(Tag::Heading { .. }), _) => title = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => titles.extend(title.take()),
            (Event::Text(text) | Event::Code(text), Some(title)) => title.push_str(&text),
            (Event::Html(text) | Event::InlineHtml(text), _) => html.push_str(&text),
            _ => {}
        }
    }
    (titles, html)
}
