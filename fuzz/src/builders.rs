//! A MAD that the builders make reads back as it was built.

use arbitrary::{Result, Unstructured};
use mad_codec::ib::common::PortModifier;
use mad_codec::ib::smp::PortInfo;
use mad_codec::linux::{Delivery, Registration, UmadHeader, UmadHeaderSize};
use mad_codec::{EncodeError, Key, Lid, MAD_LEN, Mad, MadView, MgmtClass, Protocol, Route, Status};

pub fn any_mad(input: &mut Unstructured) -> Result<()> {
    let (protocol, method, id, modifier, tid) = input.arbitrary()?;
    let status = Status(input.int_in_range(0..=0x7fff)?);
    let mut mad = Mad::new(protocol, method, id).with_tid(tid).with_modifier(modifier);
    let hops = input.int_in_range(0..=79)?.min(input.len());
    if let Some(route) = Route::through(input.bytes(hops)?).filter(|_| hops > 0) {
        mad = mad.along(route);
    }
    // Any class takes the key 0.
    let key = input.arbitrary()?;
    let keyed = mad.clone().with_key(key);
    let mad = if keyed.encode().is_ok() { keyed } else { mad.with_key(Key(0)) }.with_status(status);
    let data = input.bytes(input.len())?;
    let mad = match mad.with_data(data) {
        Ok(mad) => mad,
        Err(EncodeError::NotInClass { class, .. }) => {
            assert!(class == protocol.class() && class != MgmtClass::Subn);
            return Ok(());
        }
        Err(error) => {
            assert!(error.to_string().contains(&data.len().to_string()));
            return Ok(());
        }
    };

    let bytes = mad.encode().unwrap();
    assert_eq!(Mad::decode(&bytes).as_ref(), Ok(&mad));
    let view = MadView::new(&bytes).unwrap();
    assert_eq!((view.protocol(), view.method(), view.status()), (protocol, method, status));
    assert_eq!((view.attr_id(), view.attr_mod(), view.tid()), (id, modifier, tid));
    assert!(view.data().starts_with(data));
    assert_eq!(mad.check_status(), view.check_status());
    match mad.check_status() {
        Ok(()) => assert!(status.is_success()),
        Err(error) => assert!(error.to_string().contains(&status.to_string())),
    }

    let mut packet = [0; MAD_LEN];
    match mad.encode_into(&mut packet) {
        Ok(len) => assert_eq!(packet[..len], bytes),
        Err(error) => assert!(error.to_string().contains(&bytes.len().to_string())),
    }
    let response = mad.response();
    assert_eq!(Mad::decode(&response.encode().unwrap()).as_ref(), Ok(&response));
    reaches_its_agent(&view);
    Ok(())
}

fn reaches_its_agent(mad: &MadView) {
    let bystander = Registration::new(mad.protocol()).with_user_rmpp();
    assert_ne!(bystander.delivery(mad), Delivery::Delivered);

    let server = Registration { mgmt_class: mad.class(), ..bystander };
    let server = server.with_methods([mad.method()]).with_kernel_rmpp();
    let expected = match mad.class() {
        // The kernel has rules of its own for these.
        MgmtClass::CommMgt => return,
        _ if mad.protocol() == Protocol::OpaPerfAdm || u8::from(mad.class()) == 0 => return,
        _ if mad.is_response() => Delivery::IfRequested,
        _ => Delivery::Delivered,
    };
    assert_eq!(server.delivery(mad), expected);

    let (header, size) = (UmadHeader::to(1, Lid(2), mad.class()), UmadHeaderSize::WithPKeyIndex);
    let written = header.encode(size, mad.bytes());
    assert_eq!(UmadHeader::decode(size, &written), Ok((header, mad.bytes())));
}

/// A value that is too wide for its field is refused by name, and never cut.
pub fn typed_set(input: &mut Unstructured) -> Result<()> {
    let (lmc, port) = input.arbitrary()?;
    let info = PortInfo { lmc, ..input.arbitrary()? };
    let modifier = PortModifier { port, ..PortModifier::default() };
    match Mad::set(&info).and_then(|mad| mad.with_modifier_fields(&modifier)) {
        Ok(mad) => assert_eq!((mad.attribute(), mad.header.attr_mod), (Ok(info), port.into())),
        Err(error) => {
            assert!(lmc > 7 && matches!(error, EncodeError::TooWide { bits: 3, .. }));
            assert!(error.to_string().starts_with("port_info.lmc: "), "{error}");
        }
    }
    Ok(())
}
