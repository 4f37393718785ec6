//! How each sort of trouble is drawn. No two differ only in colour.

use maud::{Markup, html};

const RED: &str = "#e03131";
const AMBER: &str = "#c77700";
const BLUE: &str = "#1c7ed6";
const PURPLE: &str = "#ae3ec9";

/// In the order of the legend. Where marks overlap, the earlier is on top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Look {
    SwitchDown,
    LinkDown,
    Flapping,
    Degraded,
    /// The target of any other finding.
    NamedNode,
    NamedLink,
    Inactive,
    Unreachable,
    Fell,
}

pub(super) struct Style {
    /// What the legend says, if not the mark's own note.
    pub meaning: Option<&'static str>,
    pub color: &'static str,
    /// Of a link, or of a node's outline.
    pub dashes: Option<&'static str>,
    pub width: f64,
    /// On a badge. What is mostly an effect has none.
    pub sign: Option<char>,
}

impl Look {
    pub fn style(self) -> Style {
        let (meaning, color, dashes, width, sign) = match self {
            Self::SwitchDown => (Some("switch went down"), RED, None, 2.5, Some('×')),
            Self::LinkDown => (Some("link went down"), RED, Some("7 4"), 3.0, Some('×')),
            Self::Flapping => (Some("flapping link"), RED, Some("9 3 2 3"), 3.0, Some('~')),
            Self::Degraded => (Some("degraded link"), AMBER, Some("2 2"), 5.0, Some('<')),
            Self::NamedNode | Self::NamedLink => (None, PURPLE, None, 2.5, Some('!')),
            Self::Inactive => (Some("link not Active"), BLUE, Some("2 4"), 2.5, Some('=')),
            Self::Unreachable => (Some("was unreachable"), RED, Some("3 2"), 1.5, None),
            Self::Fell => (Some("link left Active"), RED, Some("4 3"), 1.2, None),
        };
        Style { meaning, color, dashes, width, sign }
    }

    pub fn is_of_node(self) -> bool {
        matches!(self, Self::SwitchDown | Self::NamedNode | Self::Unreachable)
    }
}

impl Style {
    /// Draws path data, with `title` as its tooltip.
    pub fn stroke(&self, path: &str, title: Option<&str>) -> Markup {
        html! {
            path d=(path) fill="none" stroke=(self.color) stroke-width=(self.width) stroke-dasharray=[self.dashes] {
                @if let Some(title) = title { title { (title) } }
            }
        }
    }

    pub fn badge(&self, (x, y): (i64, i64)) -> Markup {
        html! {
            @if let Some(sign) = self.sign {
                g pointer-events="none" {
                    circle cx=(x) cy=(y) r="8" fill=(self.color) stroke="#fff" {}
                    text x=(x) y=(y) fill="#fff" font-size="14" font-weight="bold" text-anchor="middle" dominant-baseline="central" { (sign) }
                }
            }
        }
    }
}
