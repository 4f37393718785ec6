//! `maddump view`: its screens on ratatui's test backend, and the program in a pseudo-terminal.

mod clause;
mod picture;
mod screens;
#[cfg(target_os = "linux")]
mod terminal;
pub mod viewer;

#[test]
fn without_a_terminal_it_points_to_the_listing() {
    let run = crate::support::maddump(["view", "corpus/kernel/cm-rej-consumer.pcap"]);
    assert_eq!(run.text(), "");
    let message = run.fails_with(2);
    assert!(
        message.contains("needs a terminal") && message.contains("`maddump FILE`"),
        "{message}"
    );
}
