use std::{fs, io};

use clap::Parser;
use example_verified::cli::{Cli, Unit};
use example_verified::{Stats, count, skills, tools};

fn main() -> io::Result<()> {
    match Cli::parse() {
        Cli::Count {
            text,
            unit,
            distinct,
        } => {
            let total = match unit {
                Unit::Words => count(text.split_whitespace(), distinct),
                Unit::Lines => count(text.lines(), distinct),
            };
            println!("{total}");
        }
        Cli::Stats { text, file, json } => {
            let text = match (text, file) {
                (Some(text), _) => text,
                (_, Some(file)) => fs::read_to_string(file)?,
                _ => io::read_to_string(io::stdin())?,
            };
            let stats = Stats {
                words: count(text.split_whitespace(), false),
                distinct_words: count(text.split_whitespace(), true),
                lines: count(text.lines(), false),
            };
            if json {
                println!("{}", serde_json::to_string(&stats)?);
            } else {
                println!("{} words in {} lines", stats.words, stats.lines);
            }
        }
        Cli::Repl => {
            for line in io::stdin().lines() {
                println!("{}", count(line?.split_whitespace(), false));
            }
        }
        Cli::Tools => println!("{}", tools()),
        Cli::Skill => print!("{}", skills::TALLY.source()),
    }
    Ok(())
}
