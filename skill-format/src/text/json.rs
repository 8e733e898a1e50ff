//! JSON output, written here because a program that only embeds links no other crate.

/// Appends a string, which is valid YAML too.
pub fn write_string(text: &str, json: &mut String) {
    json.push('"');
    for character in text.chars() {
        match character {
            '"' => json.push_str("\\\""),
            '\\' => json.push_str("\\\\"),
            '\n' => json.push_str("\\n"),
            '\t' => json.push_str("\\t"),
            _ if character.is_control()
                || matches!(
                    character,
                    '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
                ) =>
            {
                json.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => json.push(character),
        }
    }
    json.push('"');
}

/// Appends items between two brackets.
pub fn write_list<T>(
    items: impl Iterator<Item = T>,
    [open, close]: [char; 2],
    json: &mut String,
    write_item: impl Fn(T, &mut String),
) {
    json.push(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            json.push(',');
        }
        write_item(item, json);
    }
    json.push(close);
}

/// Appends an object.
pub fn write_map<'a, T>(
    entries: impl Iterator<Item = (&'a str, T)>,
    json: &mut String,
    write_value: impl Fn(T, &mut String),
) {
    write_list(entries, ['{', '}'], json, |(key, value), json| {
        write_string(key, json);
        json.push(':');
        write_value(value, json);
    });
}
