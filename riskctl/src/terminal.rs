//! Talking to a person.

use anyhow::ensure;
use protocol::Secret;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

/// Prints a line. Unlike `println!` it survives a closed pipe, and sends no control character.
macro_rules! say {
    ($($format:tt)*) => { $crate::terminal::print(&format!($($format)*)) };
}
pub(crate) use say;

/// A reader that has left, as in `riskctl wipe --yes | head`, must not stop the work halfway.
pub fn print(line: &str) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{}", printable(line)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

/// Tells the user something beside the output.
pub fn warn(line: &str) {
    let _ = writeln!(io::stderr(), "riskctl: {}", printable(line));
}

/// Prints one line of JSON, which does its own escaping.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// Text from users and servers, with whatever could steer a terminal spelt out.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            ' '..='~' => printable.push(c),
            _ => printable.extend(c.escape_debug()),
        }
    }
    printable
}

/// The rows as lines, with their cells lined up.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or_default()
    };
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:<0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// Asks a question, and returns the answer without surrounding space.
pub fn ask(question: &str) -> anyhow::Result<String> {
    Ok(read_answer(question)?.trim().into())
}

/// Asks a question to which anything but yes means no.
pub fn agrees(question: &str) -> anyhow::Result<bool> {
    let answer = ask(&format!("{question} [y/N]"))?;
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Asks without echo, or takes the next line where the answers come from a pipe.
pub fn ask_secret(question: &str) -> anyhow::Result<Secret> {
    if io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(format!("{question} "))?.into());
    }
    Ok(read_answer(question)?.into())
}

fn read_answer(question: &str) -> anyhow::Result<String> {
    write!(io::stdout(), "{question} ")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    ensure!(
        is_answered,
        "no answer: give the options and --yes to run without questions"
    );
    answer.truncate(answer.trim_end_matches(['\r', '\n']).len());
    Ok(answer)
}

pub fn duration(seconds: u64) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(seconds))
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_and_reordering_marks_are_spelt_out() {
        let printed = super::printable("zoë's \u{1b}[2J\n\u{202e}");
        assert_eq!(printed, r"zoë's \u{1b}[2J\n\u{202e}");
    }
}
