//! What holds for every registered layout and for any bytes. The seeds are fixed.

use mad_codec::layout::{Count, Kind, Meaning, Table, View};
use mad_codec::{Mad, MadView, Protocol, Registry};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

fn tables() -> Vec<&'static Table> {
    let tables = Registry::STANDARD.tables();
    assert!(tables.len() > 200);
    tables
}

/// Random bytes. Sparse ones make the masks and counts in them small enough to fit.
fn bytes(len: impl Into<prop::collection::SizeRange>) -> impl Strategy<Value = Vec<u8>> {
    (prop::collection::vec(any::<[u8; 2]>(), len), prop::sample::select(vec![255, 255, 8]))
        .prop_map(|(pairs, density)| {
            pairs.into_iter().map(|[byte, roll]| if roll <= density { byte } else { 0 }).collect()
        })
}

#[test]
fn deku_the_direct_code_and_the_table_agree() {
    let tables = tables();
    let verdict = runner(16).run(&bytes(4096), |bytes| {
        Ok(tables.iter().try_for_each(|table| View::at(table, &bytes, 0).cross_check())?)
    });
    verdict.unwrap();
}

#[test]
fn any_valid_value_decodes_to_itself() {
    let tables = tables();
    let verdict = runner(8).run(&prop::collection::vec(any::<u64>(), 61), |numbers| {
        let mut numbers = numbers.into_iter().cycle();
        Ok(tables
            .iter()
            .try_for_each(|table| table.cross_check_value(&mut || numbers.next().unwrap()))?)
    });
    verdict.unwrap();
}

#[test]
fn any_bytes_under_any_attribute_round_trip_or_are_refused() {
    let attributes: Vec<_> = Protocol::known()
        .flat_map(|protocol| protocol.attributes().map(move |attribute| (protocol, attribute.id)))
        .collect();
    let methods = prop::sample::select(vec![0x01_u8, 0x02, 0x81, 0x92]);
    let verdict = runner(1500).run(
        &(prop::sample::select(attributes), methods, bytes(0..600)),
        |((protocol, id), method, mut bytes)| {
            let header = Mad::new(protocol, method.into(), id).encode()?;
            for offset in
                [0, 1, 3, 16, 17].into_iter().chain(protocol.oui().map_or(0..0, |_| 37..40))
            {
                bytes.get_mut(offset).into_iter().for_each(|byte| *byte = header[offset]);
            }
            Mad::verify_round_trip(&bytes)?;
            let view = MadView::lenient(&bytes);
            view.cross_check()?;
            prop_assert_eq!(
                Mad::decode(&bytes).is_ok(),
                bytes.len() >= 24 && view.headers().all(|header| header.check_len().is_ok())
            );
            prop_assert!(view.trailing(&view.body()).start <= bytes.len());
            Ok(())
        },
    );
    verdict.unwrap();
}

#[test]
fn a_held_layout_fits_its_field() {
    for table in tables() {
        for field in table.fields {
            let is_fixed = matches!(field.count, Count::One);
            let Some(choice) = field.choice.filter(|it| is_fixed && !it.holds_attributes()) else {
                continue;
            };
            for (held, _) in choice.candidates(Registry::STANDARD, table) {
                assert!(8 * held.len <= field.bits, "{} in {}", held.title, table.title);
            }
        }
    }
}

/// Input ignores underscores, so `Gbps2_5` would be taken for `Gbps25`.
#[test]
fn no_name_is_mistaken_for_another() {
    for field in tables().iter().flat_map(|table| table.fields) {
        let Kind::Number(number) = field.kind else { continue };
        let (Meaning::Names(names) | Meaning::Flags(names)) = number.meaning else { continue };
        for name in names.iter().filter(|name| name.value <= number.max()) {
            assert_eq!(number.parse(name.ident), Ok(name.value), "{}", name.ident);
        }
    }
}
