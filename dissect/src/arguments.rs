//! Puts a command line in the order that the parser takes.

use clap::Command;
use std::ffi::OsString;

/// Moves a command's name before any options, since it wins over a file of that name wherever it
/// stands. Commands take their capture bare, and so a `-r` before it is dropped.
pub fn reordered(program: &Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(position) = first_operand(program, &words) else { return words };
    let Some(command) = program.find_subcommand(&words[position]) else { return words };
    words[1..=position].rotate_right(1);
    // What follows the options of `record` is another program's.
    if command.get_name() == "record" {
        return words;
    }
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    if let Some(flag) = words[..end].iter().position(|word| word == "-r") {
        words.remove(flag);
    }
    words
}

/// The first word that is neither an option nor an option's value.
fn first_operand(program: &Command, words: &[OsString]) -> Option<usize> {
    let with_value = || program.get_arguments().filter(|option| option.get_action().takes_values());
    let mut words = words.iter().enumerate().skip(1);
    while let Some((position, word)) = words.next() {
        let word = word.to_str().unwrap_or_default();
        let value_follows = match (word.strip_prefix("--"), word.strip_prefix('-')) {
            (Some(""), _) => return None,
            (Some(long), _) => with_value().any(|option| option.get_long() == Some(long)),
            (None, Some(shorts)) if !shorts.is_empty() => {
                let first = shorts
                    .find(|short| with_value().any(|option| option.get_short() == Some(short)));
                first == Some(shorts.len() - 1)
            }
            _ => return Some(position),
        };
        if value_follows {
            words.next();
        }
    }
    None
}
