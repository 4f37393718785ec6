//! One PortInfo through each way of reading and writing it. `bench/libibmad.c` is the peer.

use deku::{DekuContainerRead, DekuContainerWrite};
use divan::{Bencher, black_box};
use mad_codec::ib::smp::PortInfo;
use mad_codec::layout::Value;
use mad_codec::{Layout, Mad};

fn main() {
    divan::main();
}

fn bytes() -> [u8; PortInfo::LEN] {
    std::array::from_fn(|index| (index * 37 + 11) as u8)
}

#[divan::bench]
fn every_field_through_the_table(bencher: Bencher) {
    let bytes = bytes();
    bencher.bench(|| {
        let view = PortInfo::view(black_box(&bytes));
        for field in black_box(PortInfo::TABLE).fields {
            if let Some(Value::Number(_, value)) = view.item(field).map(|item| item.value) {
                black_box(value);
            }
        }
    });
}

#[divan::bench]
fn decode(bencher: Bencher) {
    let bytes = bytes();
    bencher.bench(|| PortInfo::decode(black_box(&bytes)));
}

#[divan::bench]
fn encode(bencher: Bencher) {
    let (port, mut buffer) = (PortInfo::decode(&bytes()).unwrap(), [0; PortInfo::LEN]);
    bencher.bench_local(|| black_box(&port).encode_into(black_box(&mut buffer)));
}

#[divan::bench]
fn deku_decode(bencher: Bencher) {
    let bytes = bytes();
    bencher.bench(|| PortInfo::from_bytes((black_box(&bytes), 0)).map(|(_, port)| port));
}

#[divan::bench]
fn deku_encode(bencher: Bencher) {
    let port = PortInfo::decode(&bytes()).unwrap();
    bencher.bench(|| black_box(&port).to_bytes());
}

#[divan::bench]
fn decode_typed_headers(bencher: Bencher) {
    let bytes = Mad::get::<PortInfo>().encode().unwrap();
    bencher.bench(|| Mad::decode(black_box(&bytes)));
}
