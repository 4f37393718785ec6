//! Any log gives events that every command can take, and that last through a capture.

use std::io::Cursor;

use mad_dissect::output::json::Json;
use mad_dissect::output::{Printer, Writer};
use mad_dissect::source::{self, log};
use mad_dissect::{Pipeline, Source};

use super::{SCHEMA, stages};

/// The input is the text.
pub fn run(input: &[u8]) {
    _ = log::holds(&SCHEMA, &mut stages::input(input));
    stages::run(log::open(&SCHEMA, stages::input(input)));

    let (listing, capture) = list(log::open(&SCHEMA, stages::input(input)));
    let (again, _) = list(source::read(&SCHEMA, "capture", Cursor::new(capture)).unwrap());
    assert_eq!(String::from_utf8(listing), String::from_utf8(again));
}

fn list(mut source: Box<dyn Source>) -> (Vec<u8>, Vec<u8>) {
    let (mut printer, mut writer) = (Printer::new(Json, Vec::new()), Writer::new(Vec::new()));
    _ = Pipeline::new(&SCHEMA).run(&mut *source, &mut [&mut printer, &mut writer]).unwrap();
    (printer.finish().unwrap(), writer.finish().unwrap())
}
