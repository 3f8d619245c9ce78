//! `betaturn completions`

use std::io::Write;

use clap::CommandFactory;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn completions bash > ~/.local/share/bash-completion/completions/betaturn
  betaturn completions fish > ~/.config/fish/completions/betaturn.fish")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Arguments::command(), "betaturn", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
