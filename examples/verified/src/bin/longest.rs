//! Prints the longest words of a text.

fn main() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (top, text) = example_verified::cli::parse_longest(&arguments)?;
    let mut words: Vec<&str> = text.split_whitespace().collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.chars().count()));
    words.iter().take(top).for_each(|word| println!("{word}"));
    Ok(())
}
