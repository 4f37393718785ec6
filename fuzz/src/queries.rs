//! An SA query arrives as it was built, and selects the records that a plain comparison does.

use arbitrary::{Result, Unstructured};
use mad_codec::ib::common::Mtu;
use mad_codec::ib::sa::{PathRecord, Selector};
use mad_codec::{EncodeError, Gid, Layout, MadView, Method, Query};

/// A byte chooses the fields of the query. The first record has their values.
pub fn paths(input: &mut Unstructured) -> Result<()> {
    let (fields, sl): (u8, u8) = input.arbitrary()?;
    let records = (0..input.len() / PathRecord::LEN).map(|_| input.arbitrary());
    let records: Vec<PathRecord> = records.collect::<Result<_>>()?;
    let wanted = records.first().copied().unwrap_or_default();
    let [by_dgid, by_slid, by_sl, by_reversible, by_mtu, by_selector, by_count, but_slid] =
        std::array::from_fn(|bit| fields >> bit & 1 != 0);

    let mut query = Query::new();
    macro_rules! given {
        ($($condition:ident => $field:ident = $value:expr),*) => {$(
            if $condition {
                query = query.with(PathRecord::$field, $value);
            }
        )*};
    }
    given!(by_dgid => DGID = wanted.dgid, by_slid => SLID = wanted.slid, by_sl => SL = sl);
    given!(by_reversible => REVERSIBLE = wanted.reversible, by_count => NUMB_PATH = wanted.numb_path);
    given!(by_mtu => MTU = wanted.mtu, by_selector => MTU_SELECTOR = wanted.mtu_selector);
    let mask = query.component_mask();
    let request = match query.request(Method::GetTable) {
        Ok(request) => request,
        Err(error) => {
            assert!(sl > 15 && matches!(error, EncodeError::TooWide { field: "sl", .. }));
            return Ok(());
        }
    };

    let bytes = request.encode().unwrap();
    let mut query = Query::<PathRecord>::from_request(&MadView::new(&bytes).unwrap()).unwrap();
    assert_eq!((query.component_mask(), query.get(PathRecord::SL)), (mask, by_sl.then_some(sl)));
    if but_slid {
        query = query.without(PathRecord::SLID);
    }
    let selector = if by_selector { wanted.mtu_selector } else { Selector::Best };
    for record in &records {
        let matches = (!by_dgid || has_gid(record.dgid, wanted.dgid))
            && (!by_slid || but_slid || record.slid == wanted.slid)
            && (!by_sl || record.sl == sl)
            && (!by_reversible || record.reversible || !wanted.reversible)
            && (!by_mtu || record.dgid.0[0] == 0xff || has_mtu(record.mtu, selector, wanted.mtu));
        assert_eq!(query.matches(record), matches, "{record:?}");
    }
    assert_eq!(request.response().with_records(&records).unwrap().records(), Ok(records));
    Ok(())
}

fn has_gid(found: Gid, wanted: Gid) -> bool {
    wanted == found || wanted == Gid::new(0xfe80 << 48, found.guid())
}

fn has_mtu(found: Mtu, selector: Selector, wanted: Mtu) -> bool {
    let are_sizes = found.name().is_some() && wanted.name().is_some();
    match selector {
        Selector::GreaterThan => are_sizes && u8::from(found) > u8::from(wanted),
        Selector::LessThan => are_sizes && u8::from(found) < u8::from(wanted),
        Selector::Best => true,
        _ => found == wanted,
    }
}
