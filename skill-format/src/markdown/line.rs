//! One line, read from the left through the markers of its quotes and list items.

const BLANKS: [char; 2] = [' ', '\t'];

pub(super) struct Line<'a> {
    /// What follows the markers read so far, and the blanks after them.
    pub(super) rest: &'a str,
    /// The column of `rest`.
    column: usize,
    /// The column where the content of the innermost quote or item starts.
    margin: usize,
    /// `rest` with its blanks, and the column of that.
    padded: (&'a str, usize),
    /// The length of the line's end that is made of one mark and blanks. It is found once, as
    /// `- - - x` asks at each marker whether a rule follows.
    rule: usize,
}

impl<'a> Line<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut written = text.as_bytes();
        while let [before @ .., b' ' | b'\t'] = written {
            written = before;
        }
        let rule = match written {
            [.., mark @ (b'-' | b'*' | b'_')] => {
                text.trim_end_matches([char::from(*mark), ' ', '\t'])
            }
            _ => text,
        };
        let mut line = Self {
            rest: text,
            column: 0,
            margin: 0,
            padded: (text, 0),
            rule: text.len() - rule.len(),
        };
        line.pass(0);
        line
    }

    /// Passes a marker of this width, and the blanks after it.
    fn pass(&mut self, width: usize) {
        self.margin = self.column + width;
        self.padded = (&self.rest[width..], self.margin);
        (self.rest, self.column) = skip_blanks(self.padded, usize::MAX);
    }

    pub(super) fn indent(&self) -> usize {
        self.column.saturating_sub(self.margin)
    }

    pub(super) fn is_indented(&self) -> bool {
        self.indent() >= 4
    }

    /// The content of a line in a fence whose own marker was indented by this much.
    pub(super) fn content(&self, indent: usize) -> &'a str {
        skip_blanks(self.padded, self.margin + indent).0
    }

    /// Goes on in list items that are already open.
    pub(super) fn enter(&mut self, width: usize) {
        self.margin += width;
    }

    /// Passes a `>`, if one is next.
    pub(super) fn take_quote(&mut self) -> bool {
        let is_quote = matches!(self.rest.as_bytes(), [b'>', ..]) && !self.is_indented();
        if is_quote {
            self.pass(1);
            self.margin += self.indent().min(1);
        }
        is_quote
    }

    /// Passes a list marker, if one is next, and gives how far the item's content is indented.
    pub(super) fn take_item(&mut self, in_paragraph: bool) -> Option<usize> {
        let [b'-' | b'*' | b'+' | b'0'..=b'9', ..] = self.rest.as_bytes() else {
            return None;
        };
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (number, marked) = self.rest.split_at(digits);
        let after = match digits {
            0 => marked.strip_prefix(['-', '*', '+'])?,
            1..=9 => marked.strip_prefix(['.', ')'])?,
            _ => return None,
        };
        let is_empty = after.trim_start_matches(BLANKS).is_empty();
        let may_interrupt = !is_empty && (digits == 0 || number.trim_start_matches('0') == "1");
        let is_item = (is_empty || after.starts_with(BLANKS)) && (may_interrupt || !in_paragraph);
        if !is_item || self.is_indented() || self.is_rule() {
            return None;
        }
        let outer = self.margin;
        self.pass(digits + 1);
        // After five blanks the item starts with indented code.
        self.margin += if is_empty || self.indent() > 4 {
            1
        } else {
            self.indent()
        };
        Some(self.margin - outer)
    }

    /// The marker and info string, if the line could open a fence.
    pub(super) fn fence(&self) -> Option<(&'a str, &'a str)> {
        let mark = match self.rest.as_bytes() {
            [mark @ (b'`' | b'~'), ..] if !self.is_indented() => char::from(*mark),
            _ => return None,
        };
        let info = self.rest.trim_start_matches(mark);
        let marker = &self.rest[..self.rest.len() - info.len()];
        (marker.len() >= 3 && (mark == '~' || !info.as_bytes().contains(&b'`')))
            .then(|| (marker, info.trim_matches(BLANKS)))
    }

    /// Whether the line is a block of its own: a heading, a heading's underline or a rule.
    pub(super) fn stands_alone(&self, in_paragraph: bool) -> bool {
        let ([] | [b'#' | b'=' | b'-' | b'*' | b'_', ..]) = self.rest.as_bytes() else {
            return false;
        };
        let title = self.rest.trim_start_matches('#');
        let is_heading = matches!(self.rest.len() - title.len(), 1..=6)
            && (title.is_empty() || title.starts_with(BLANKS));
        let is_all = |mark: char| {
            let after = self.rest.trim_start_matches(mark);
            after.trim_start_matches(BLANKS).is_empty()
        };
        let is_underline = in_paragraph && (is_all('=') || is_all('-'));
        !self.is_indented() && (is_heading || is_underline || self.is_rule())
    }

    fn is_rule(&self) -> bool {
        self.rest.len() <= self.rule && self.rest.matches(['-', '*', '_']).nth(2).is_some()
    }
}

/// Moves a text and its column over blanks, as far as the column `limit`.
fn skip_blanks((mut text, mut column): (&str, usize), limit: usize) -> (&str, usize) {
    while column < limit {
        column = match text.as_bytes().first() {
            Some(b' ') => column + 1,
            Some(b'\t') => column / 4 * 4 + 4,
            _ => break,
        };
        text = &text[1..];
    }
    (text, column)
}
