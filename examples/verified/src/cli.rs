//! The command lines: `tally`'s with clap, and `longest`'s by hand.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
#[command(name = "tally")]
pub enum Cli {
    /// Count the words or lines of a text
    Count {
        text: String,
        #[arg(long, default_value = "words")]
        unit: Unit,
        /// Count equal ones once
        #[arg(long)]
        distinct: bool,
    },
    /// Give every count of a text, a file or standard input
    Stats {
        #[arg(short, long, conflicts_with = "file")]
        text: Option<String>,
        #[arg(short, long)]
        file: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Count the words of each line as it is typed
    Repl,
    /// Print the tools that an MCP server for this program would list
    Tools,
    /// Print this program's skill
    Skill,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Unit {
    Words,
    Lines,
}

/// `longest [--top N] TEXT`
pub fn parse_longest(words: &[String]) -> Result<(usize, &str), String> {
    match words {
        [text] => Ok((1, text)),
        [flag, top, text] if flag == "--top" => {
            let top = top.parse().map_err(|_| format!("`{top}` is no number"))?;
            Ok((top, text))
        }
        _ => Err("usage: longest [--top N] TEXT".to_owned()),
    }
}
