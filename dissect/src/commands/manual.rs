//! `maddump completions` and `maddump man`, which clap makes from the arguments.

use crate::console::{self, Outcome, Usage};
use clap::Command;
use clap_complete::Shell;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  maddump completions bash > ~/.local/share/bash-completion/completions/maddump"
)]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  maddump man | man -l -")]
pub struct Man {
    /// A command, for its page instead of the program's
    command: Option<String>,
}

pub fn completions(args: Completions, mut program: Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, env!("CARGO_PKG_NAME"), &mut script);
    console::print(script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: Man, mut program: Command) -> Outcome {
    program.build();
    let command = match &args.command {
        Some(name) => program
            .find_subcommand(name)
            .ok_or_else(|| Usage::new(format!("there is no command `{name}`")))?,
        None => &program,
    };
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    console::print(page)?;
    Ok(ExitCode::SUCCESS)
}
