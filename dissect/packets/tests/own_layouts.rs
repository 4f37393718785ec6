//! A vendor layout that a program registers works like a standard one, and only in its own schema.

use deku::{DekuRead, DekuWrite};
use mad_codec::{Attribute, Definition, Layout, Lid, Mad, Method, Oui, Protocol, Registry};
use mad_dissect::filter::Filter;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::output::Format as _;
use mad_dissect::output::{json, line::Line, tree::Tree};
use mad_dissect::scrub::Scrubber;
use mad_dissect::source::paste::Start;
use mad_dissect::source::{self, Event};
use mad_dissect::track::Tracker;
use mad_dissect::{Buffer, Packet, Schema, Timestamp, link};

const VENDOR: Protocol = Protocol::Vendor(0x30, Oui(0x12_3456));

#[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 4)]
struct Sensor {
    #[layout(summary)]
    degrees: u16,
    owner: Lid,
}

impl Attribute for Sensor {
    const ID: u16 = 0x0011;
    const PROTOCOL: Option<Protocol> = Some(VENDOR);
}

static REGISTRY: Registry = Registry::standard_with(&[Definition::of::<Sensor>()]);
static SCHEMA: Schema = Schema::new(&REGISTRY);

const DATA: [u8; 4] = [0, 71, 1, 2];

fn response() -> source::Packet {
    let mad = Mad::new(VENDOR, Method::GetResp, Sensor::ID).with_data(DATA.as_slice());
    let mad = mad.unwrap().encode().unwrap();
    build::frame(&Envelope::for_mad(&mad), Timestamp(0), &mad, &mut Vec::new()).unwrap().into()
}

fn dissect<T>(schema: &Schema, packet: &source::Packet, read: impl FnOnce(&Packet) -> T) -> T {
    let frame = packet.frame(1);
    let link = link::parse(&frame);
    let tracked = Tracker::new(schema.registry()).observe(&frame, &link);
    read(&Packet::new(schema.registry(), frame, &link, &tracked))
}

fn printed(schema: &Schema, print: impl FnOnce(&Packet, &mut Buffer)) -> String {
    dissect(schema, &response(), |packet| Buffer::string(|out| print(packet, out)))
}

fn packets(events: impl Iterator<Item = Event>) -> Vec<source::Packet> {
    let packet = |event| match event {
        Event::Packet(packet) => Some(packet),
        Event::Note(_) => None,
        Event::Fault(fault) => panic!("{fault}"),
    };
    events.filter_map(packet).collect()
}

fn sensor_in(packet: &source::Packet) -> Sensor {
    dissect(&SCHEMA, packet, |packet| packet.mad.unwrap().attribute().unwrap())
}

#[test]
fn it_is_printed() {
    let line = |schema| printed(schema, |packet, out| Line::default().push(packet, false, out));
    let (ours, standard) = (line(&SCHEMA), Schema::default());
    assert!(ours.contains("GetResp(Sensor)") && ours.ends_with("degrees 71"), "{ours}");
    assert!(line(&standard).contains("GetResp(0x0011)"));
    let tree = printed(&SCHEMA, |packet, out| Tree::default().push(packet, false, out));
    assert!(tree.contains("sensor.owner: 258") && tree.contains("0x0011 (Sensor)"), "{tree}");
}

#[test]
fn it_is_filtered() {
    let matches = |text| {
        let filter = Filter::compile(&SCHEMA, text).unwrap();
        dissect(&SCHEMA, &response(), |packet| filter.matches(packet))
    };
    assert!(matches("sensor.degrees > 70 && mad.attr_id == Sensor"));
    assert!(!matches("sensor.degrees > 71"));
    assert!(Filter::compile(&Schema::default(), "sensor.degrees > 70").is_err());
}

#[test]
fn it_goes_through_json_and_back() {
    let text = printed(&SCHEMA, |packet, out| json::Json.push(packet, out));
    assert!(text.contains(r#""sensor":{"degrees":71,"owner":258}"#), "{text}");
    let again = packets(source::json::read(&REGISTRY, text.as_bytes()));
    assert_eq!(Vec::from_iter(again.iter().map(|packet| &packet.data)), [&response().data]);
    let standard = source::json::read(Registry::STANDARD, text.as_bytes()).next();
    assert!(matches!(standard, Some(Event::Fault(_))));
}

#[test]
fn it_is_typed_pasted_and_scrubbed() {
    let typed = r#"{"mad": {"method": "GetResp"}, "sensor": {"degrees": 71, "owner": 258}}"#;
    let mut all = packets(source::json::read(&REGISTRY, typed.as_bytes()));
    let start = Start::named(&REGISTRY, "sensor").unwrap();
    all.extend(packets(source::paste::read("00 47 01 02".as_bytes(), Some(start))));
    let keep = |frame: &mad_dissect::Frame| {
        all.push((*frame).into());
        Ok(())
    };
    Scrubber::new(&REGISTRY).unwrap().push(&response().frame(1), keep).unwrap();
    let sensors: Vec<_> = all.iter().map(sensor_in).collect();
    assert_eq!(sensors, vec![Sensor { degrees: 71, owner: Lid(258) }; 3]);
}

#[test]
fn it_cannot_have_the_name_of_another_kind_of_layer() {
    #[derive(Debug, Clone, PartialEq, DekuRead, DekuWrite, Layout)]
    #[deku(endian = "big")]
    #[layout(bytes = 1)]
    struct Info {
        version: u8,
    }

    impl Attribute for Info {
        const ID: u16 = 0x0012;
        const PROTOCOL: Option<Protocol> = Some(VENDOR);
    }

    static CLASHING: Registry = Registry::standard_with(&[Definition::of::<Info>()]);
    let error = Schema::new(&CLASHING).check().unwrap_err().to_string();
    assert!(error.starts_with("the layer name `info` is taken: give Info another"), "{error}");
    SCHEMA.check().unwrap();
}
