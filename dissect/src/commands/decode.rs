//! `maddump decode`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> super::Outcome {
    anyhow::bail!("this command is not built yet")
}
