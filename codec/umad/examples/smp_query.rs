//! Gets any attribute of subnet management by its name, as smpquery does.
//!
//! ```text
//! cargo run -p mad-umad --example smp_query -- portinfo 0,1,5 2
//! cargo run -p mad-umad --example smp_query -- nodeinfo 7
//! ```

use mad_codec::{Mad, Method, Protocol};
use mad_umad::{Client, Port, Target};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (name, target, modifier) = match &arguments[..] {
        [name, target] => (name, target, 0),
        [name, target, modifier] => (name, target, modifier.parse()?),
        _ => return Err("usage: smp_query ATTRIBUTE LID|ROUTE [MODIFIER]".into()),
    };
    let attribute = Protocol::Subn.attribute_named(name).ok_or("no attribute has that name")?;
    let request = Mad::new(Protocol::Subn, Method::Get, attribute.id).with_modifier(modifier);

    let mut client = Client::open(Port::find(None, None)?)?;
    println!("{:#}", client.ask(target.parse::<Target>()?, request)?);
    Ok(())
}
