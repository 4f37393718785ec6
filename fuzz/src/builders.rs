//! A MAD that the builders make reads back as it was built.

use mad_codec::ib::common::PortModifier;
use mad_codec::ib::smp::PortInfo;
use mad_codec::linux::{Delivery, Registration, UmadHeader, UmadHeaderSize};
use mad_codec::{
    EncodeError, Key, Layout, Lid, MAD_LEN, Mad, MadView, Method, MgmtClass, Oui, Protocol, Route,
    Status,
};

use super::choices::Choices;
use super::stages::assert_is_text;
use super::structured::PROTOCOLS;

pub fn any_mad(choices: &mut Choices) {
    let protocol = match choices.byte() {
        0xff => Protocol::of(1, choices.byte().into(), Oui(choices.number(3) as u32)),
        index => PROTOCOLS[usize::from(index) % PROTOCOLS.len()],
    };
    let method = Method::from(choices.byte());
    let (id, modifier, tid) =
        (choices.number(2) as u16, choices.number(4) as u32, choices.number(8));
    let status = Status(choices.number(2) as u16 >> 1);
    let mut mad = Mad::new(protocol, method, id).with_tid(tid).with_modifier(modifier);
    let hops = choices.below(80);
    if let Some(route) = Route::through(choices.bytes(hops)).filter(|_| hops > 0) {
        mad = mad.along(route);
    }
    // Any class takes the key 0.
    let key = Key(choices.number(8));
    let keyed = mad.clone().with_key(key);
    let mad = if keyed.encode().is_ok() { keyed } else { mad.with_key(Key(0)) }.with_status(status);
    let data = choices.0;
    let mad = match mad.with_data(data) {
        Ok(mad) => mad,
        Err(EncodeError::NotInClass { class, .. }) => {
            return assert!(class == protocol.class() && class != MgmtClass::Subn);
        }
        Err(error) => return assert!(error.to_string().contains(&data.len().to_string())),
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
pub fn typed_set(choices: &mut Choices) {
    let (lmc, port) = (choices.byte(), choices.byte());
    let info = match PortInfo::decode(choices.0) {
        Ok(info) => PortInfo { lmc, ..info },
        Err(error) => return assert_is_text(&error.to_string()),
    };
    let modifier = PortModifier { port, ..PortModifier::default() };
    match Mad::set(&info).and_then(|mad| mad.with_modifier_fields(&modifier)) {
        Ok(mad) => assert_eq!((mad.attribute(), mad.header.attr_mod), (Ok(info), port.into())),
        Err(error) => {
            assert!(lmc > 7 && matches!(error, EncodeError::TooWide { bits: 3, .. }));
            assert!(error.to_string().starts_with("port_info.lmc: "), "{error}");
        }
    }
}
