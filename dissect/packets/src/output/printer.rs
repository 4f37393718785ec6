//! The form in which a listing shows each packet.

use super::columns::Columns;
use super::line::Line;
use super::tree::Tree;
use super::{hex, json};
use crate::fields::Packet;

pub enum Form {
    /// For people: a line or a tree, and perhaps the bytes.
    Text {
        line: Line,
        tree: Option<Tree>,
        hex: bool,
    },
    Json,
    Columns(Columns),
    /// The packets only go to a file.
    Nothing,
}

pub struct Printer {
    pub form: Form,
    pub color: bool,
}

impl Printer {
    /// Appends what comes before the first packet.
    pub fn begin(&self, out: &mut String) {
        if let Form::Columns(columns) = &self.form {
            columns.push_header(out);
        }
    }

    #[inline]
    pub fn packet(&self, packet: &Packet, out: &mut String) {
        match &self.form {
            Form::Text { line, tree, hex } => {
                line.push(packet, self.color, out);
                out.push('\n');
                if let Some(tree) = tree {
                    tree.push(packet, self.color, out);
                }
                if *hex {
                    hex::push_packet(packet, self.color, out);
                }
                if tree.is_some() || *hex {
                    out.push('\n');
                }
            }
            Form::Json => json::push_packet(packet, out),
            Form::Columns(columns) => columns.push_row(packet, out),
            Form::Nothing => {}
        }
    }
}
