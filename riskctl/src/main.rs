//! The riskauth administrator's command.

#![forbid(unsafe_code)]

mod access;
mod check_config;
mod companion;
mod daemon;
mod doctor;
mod health;
mod heartbeat;
mod log;
#[cfg(test)]
mod manual;
mod progress;
mod record;
mod recordings;
mod release;
mod setup;
mod status;
mod terminal;
mod transfer;
mod watch;
mod wipe;

use clap::{Parser, Subcommand};
use riskd::Paths;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use terminal::say;

/// Sets up and administers riskauth on this device.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    paths: Paths,
}

#[derive(Subcommand)]
enum Command {
    /// Turn protection on, with a directory or for local accounts
    Setup(setup::Options),
    /// Find what is wrong with this device, or with one user's login
    Doctor {
        /// Check this user too
        user: Option<String>,
        #[command(flatten)]
        output: health::Output,
    },
    /// Show each user's level, the sensors and the directory
    Status(health::Output),
    /// Show the audit trail, oldest first, or sum up its challenges
    Log(log::Options),
    /// Follow the readings, the evidence, the risk and the decisions as they come
    Watch(watch::Options),
    /// Lock the device until its user gives their password
    Lock {
        /// Whom to challenge [default: whoever is at the device]
        user: Option<String>,
    },
    /// Lift a hold, so that the user's password opens the device again
    Release {
        /// Who is held
        user: String,
    },
    /// Erase what this device has learnt about a user
    Forget {
        /// Whose profile to erase
        user: String,
    },
    /// Write a user's profile to an encrypted file, for another device
    Export(transfer::ExportOptions),
    /// Take a user's profile from such a file
    Import(transfer::ImportOptions),
    /// Write the Sense HAT's readings to a new file, as a recording
    Record {
        /// When to stop [default: at Ctrl-C]
        #[arg(long, value_name = "N")]
        seconds: Option<u32>,
        /// The CSV file to create
        file: PathBuf,
    },
    /// Enrol a heartbeat, or try the ECG sensor
    #[command(subcommand)]
    Heartbeat(heartbeat::Command),
    /// Pair or serve a second device, which stays with the officer
    #[command(subcommand)]
    Companion(companion::Command),
    /// Explain a decision on access, real or supposed: its factors, and the rules that fired
    Access(access::Options),
    /// Give your password again, for an application that has been told to ask
    Confirm,
    /// Override a refusal in an emergency, with your password and a reason
    Override {
        /// The PAM service or the application's resource
        resource: String,
        /// What the emergency is [default: ask]
        #[arg(long)]
        reason: Option<String>,
    },
    /// Train a network to take the place of the access rules
    Train(access::train::Options),
    /// Apply the configuration, unless it has a mistake
    Reload,
    /// Check a configuration and the files that it names, without riskd
    CheckConfig(check_config::Options),
    /// Erase all that is particular to this device and its users, as before cloning it
    Wipe {
        /// Ask no questions
        #[arg(long, short)]
        yes: bool,
    },
    #[command(flatten)]
    Recordings(recordings::Command),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let may_need_polkit = matches!(
        arguments.command,
        Command::Lock { user: Some(_) }
            | Command::Release { .. }
            | Command::Forget { .. }
            | Command::Export(_)
            | Command::Import(_)
            | Command::Heartbeat(heartbeat::Command::Enroll { .. })
            | Command::Reload
    );
    let agent = may_need_polkit.then(daemon::offer_polkit_prompt).flatten();
    let result = run(arguments).await;
    if let Some(mut agent) = agent {
        let _ = agent.kill().and_then(|()| agent.wait());
    }
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // As in `riskctl log | head`.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    terminal::warn(&format!("{error:#}"));
    health::exit_code(&error)
}

async fn run(Arguments { command, paths }: Arguments) -> anyhow::Result<()> {
    match command {
        Command::Setup(options) => setup::run(options, &paths).await,
        Command::Doctor { user, output } => doctor::run(user.as_deref(), output, &paths).await,
        Command::Status(output) => status::show(output).await,
        Command::CheckConfig(options) => check_config::run(&options, &paths),
        Command::Wipe { yes } => wipe::run(yes, &paths).await,
        Command::Log(options) => log::show(&options, &paths),
        Command::Watch(options) => watch::run(options).await,
        Command::Export(options) => transfer::export(options).await,
        Command::Import(options) => transfer::import(options).await,
        Command::Lock { user } => {
            let name =
                daemon::call(async |riskd| riskd.lock(&user.unwrap_or_default()).await).await?;
            say!("{name} is locked until their password is given on the device.")
        }
        Command::Release { user } => release::run(&user, &paths).await,
        Command::Forget { user } => {
            daemon::call(async |riskd| riskd.forget(&user).await).await?;
            say!("Erased what this device had learnt about {user}.")
        }
        Command::Record { seconds, file } => record::run(&file, seconds, &paths).await,
        Command::Recordings(command) => recordings::run(command),
        Command::Access(options) => access::run(&options, &paths).await,
        Command::Heartbeat(command) => heartbeat::run(command, &paths).await,
        Command::Companion(command) => companion::run(command, &paths).await,
        Command::Confirm => access::prove::confirm(&paths),
        Command::Override { resource, reason } => {
            access::prove::emergency(resource, reason, &paths)
        }
        Command::Train(options) => access::train::run(&options, &paths),
        Command::Reload => {
            daemon::call(async |riskd| riskd.reload().await).await?;
            say!("The configuration is in effect.")
        }
    }
}
