//! Tool rules: `Tool` or `Tool(specifier)`, as in `allowed-tools` and a hook's `if`.

/// One rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    /// The tool's name, in which `*` stands for any text.
    pub tool: &'a str,
    /// `None` stands for every use of the tool.
    pub specifier: Option<&'a str>,
}

impl<'a> Rule<'a> {
    /// Parses an entry. `None` means that it does not name one tool.
    #[inline]
    pub fn parse(entry: &'a str) -> Option<Self> {
        let entry = entry.trim();
        let (tool, specifier) = match entry.split_once('(') {
            Some((tool, rest)) => (tool.trim_end(), Some(rest.strip_suffix(')')?.trim())),
            None => (entry, None),
        };
        let is_name = !tool.is_empty() && !tool.contains(|c: char| c.is_whitespace() || c == ')');
        is_name.then(|| Self {
            tool,
            specifier: specifier.filter(|text| *text != "*"),
        })
    }
}

/// The entries of a tool list that is one text, or `None` if one of them is malformed.
#[inline]
pub fn entries(text: &str) -> Option<Vec<&str>> {
    let entries = split(text, |c, _| c == ',' || c.is_whitespace())?;
    entries.iter().all(is_well_formed).then_some(entries)
}

/// The entries in one item of a YAML list. `[Read Bash]` is one item and means two tools, while
/// the name of an MCP server may hold blanks, as in `Azure MCP/documentation`.
#[inline]
pub fn entries_of_item(item: &str) -> Option<Vec<&str>> {
    let mut entries = Vec::new();
    for entry in split(item, |c, _| c == ',')? {
        let words = split(entry, |c, after| {
            c.is_whitespace() && !after.starts_with('(')
        })?;
        let is_tool = |word: &&str| {
            is_well_formed(word) && Rule::parse(word).is_some_and(|rule| !rule.tool.contains('/'))
        };
        if words.iter().all(is_tool) {
            entries.extend(words);
        } else {
            entries.push(entry);
        }
    }
    entries.iter().all(is_well_formed).then_some(entries)
}

/// Splits outside parentheses, or gives `None` if one stays open. `separates` gets each character
/// and the text after it.
#[inline]
fn split(text: &str, separates: fn(char, &str) -> bool) -> Option<Vec<&str>> {
    let (mut depth, mut read) = (0_usize, 0);
    let parts = text.split(|c: char| {
        read += c.len_utf8();
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && separates(c, &text[read..])
    });
    let parts = parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect();
    (depth == 0).then_some(parts)
}

#[inline]
fn is_well_formed(entry: &&str) -> bool {
    // A list inside quotes, `"[Read, Write]"`, would else name two tools that do not exist.
    let is_tool = |name: &str| !name.is_empty() && !name.contains([')', '[', ']', '"', '\'']);
    match entry.split_once('(') {
        Some((tool, rest)) => is_tool(tool) && rest.ends_with(')'),
        None => is_tool(entry),
    }
}
