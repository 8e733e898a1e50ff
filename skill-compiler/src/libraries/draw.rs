//! Draws a diagnostic as rustc would.

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};
use include_skill_format::Level;
use include_skill_format::diagnostic::{Excerpt, Parts};
use include_skill_format::places::paths::slashed;
use include_skill_format::text::printable;

pub(crate) fn annotated(diagnostic: &Parts, colour: bool) -> String {
    let Parts {
        lint,
        level,
        message,
        help,
        file,
        line,
        column,
        excerpt,
        ..
    } = diagnostic;
    let level = match level {
        Level::Error => annotate_snippets::Level::ERROR,
        _ => annotate_snippets::Level::WARNING,
    };
    let title = level.primary_title(message).id(lint.name());
    let file = printable(&slashed(file));
    let mut footer = vec![annotate_snippets::Level::HELP.message(help)];
    for note in diagnostic.notes() {
        footer.push(annotate_snippets::Level::NOTE.message(note));
    }
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let Some(Excerpt {
        text, span, label, ..
    }) = excerpt
    else {
        // With no line numbers there is no margin, and rustc always has one.
        return renderer
            .render(&[title.element(Origin::path(&file)).elements(footer)])
            .replace('\n', "\n ");
    };
    let mark = AnnotationKind::Primary
        .span(span.clone())
        .label((!label.is_empty()).then_some(*label));
    let snippet = Snippet::source(text)
        .path(&file)
        .line_start(*line)
        .fold(false)
        .annotation(mark);
    // The excerpt may start mid-line or spell characters out, which moves its own column.
    let shown = text[..span.start].chars().count() + 1;
    let rendered = renderer.render(&[title.element(snippet).elements(footer)]);
    rendered.replacen(
        &format!("{file}:{line}:{shown}"),
        &format!("{file}:{line}:{column}"),
        1,
    )
}
