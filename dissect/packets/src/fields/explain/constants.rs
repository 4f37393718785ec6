//! The names that Linux, rdma-core and OpenSM give to values, as traces, logs and source have them.

use crate::fields::{Schema, Selector, Type};
use mad_codec::Layout;
use mad_codec::ib::cm::CmRej;
use mad_codec::layout::{Kind, Meaning, Number, is_spelled};

/// The constants of one field.
struct Family {
    field: &'static str,
    /// The longer of two that start alike comes first.
    prefixes: &'static [&'static str],
    /// `THEIRS=Ours`, for each name that is not spelled as ours is once its prefix is gone.
    renamed: &'static str,
}

// The reasons of a REJ come first.
const FAMILIES: &[Family] = &[
    Family {
        field: "cm_rej.reason",
        prefixes: &["IB_CM_REJ_", "CM_REJ_", "REJ_"],
        renamed: "UNSUPPORTED=UnsupportedRequest STALE_CONN=StaleConnection
            RDC_NOT_EXIST=RdcDoesNotExist INVALID_ALT_GID=InvalidAlternateGid
            INVALID_ALT_LID=InvalidAlternateLid INVALID_ALT_SL=InvalidAlternateSl
            INVALID_ALT_TRAFFIC_CLASS=InvalidAlternateTrafficClass
            INVALID_ALT_HOP_LIMIT=InvalidAlternateHopLimit
            INVALID_ALT_PACKET_RATE=InvalidAlternatePacketRate
            INVALID_ALT_FLOW_LABEL=InvalidAlternateFlowLabel PORT_CM_REDIRECT=PortAndCmRedirect
            INSUFFICIENT_RESP_RESOURCES=InsufficientResponderResources
            CONSUMER_DEFINED=ConsumerReject INVALID_RNR_RETRY=InvalidRnrRetryCount
            INVALID_CLASS_VERSION=UnsupportedClassVersion
            VENDOR_OPTION_IS_NOT_SUPPORTED=VendorOptionNotSupported",
    },
    Family {
        field: "cm_sidr_rep.status",
        prefixes: &["IB_SIDR_"],
        renamed: "UNSUPPORTED=UnsupportedServiceId REJECT=Rejected
            UNSUPPORTED_VERSION=UnsupportedClassVersion",
    },
    Family {
        field: "cm_apr.status",
        prefixes: &["IB_CM_APR_"],
        renamed: "REJECT=Rejected IS_CURRENT=SameAsPrimary INVALID_QPN_EECN=InvalidQpn
            INVALID_TCLASS=InvalidTrafficClass",
    },
    Family {
        field: "mad.status",
        prefixes: &["IB_MGMT_MAD_STATUS_", "IB_MAD_STATUS_", "UMAD_STATUS_"],
        renamed: "REDIRECT_REQD=redirect UNSUP_CLASS_VER=BadVersion
            METHOD_NOT_SUPPORTED=UnsupportedMethod UNSUP_METHOD=UnsupportedMethod
            UNSUPPORTED_METHOD_ATTRIB=UnsupportedAttribute ATTR_NOT_SUPPORTED=UnsupportedAttribute
            UNSUP_METHOD_ATTR=UnsupportedAttribute INVALID_ATTRIB_VALUE=InvalidValue
            INVALID_ATTR_VALUE=InvalidValue INVALID_FIELD=InvalidValue",
    },
    Family {
        field: "mad.status",
        prefixes: &["IB_SA_MAD_STATUS_", "UMAD_SA_STATUS_", "SA_ERR_"],
        renamed: "REQ_INVALID=RequestInvalid REQ_INVALID_GID=InvalidGid REQ_DENIED=Denied
            INSUF_COMPS=InsufficientComponents REQ_INSUFFICIENT_COMPONENTS=InsufficientComponents
            PRI_SUGGESTED=PrioritySuggested PRIO_SUGGESTED=PrioritySuggested
            STATUS_PRIO_SUGGESTED=PrioritySuggested",
    },
    Family {
        field: "mad.method",
        prefixes: &["IB_MGMT_METHOD_", "IB_MAD_METHOD_", "UMAD_METHOD_", "UMAD_SA_METHOD_"],
        renamed: "",
    },
    Family { field: "path_record.mtu", prefixes: &["IBV_MTU_", "IB_MTU_"], renamed: "" },
    Family {
        field: "path_record.rate",
        prefixes: &["IBV_RATE_", "IB_RATE_"],
        renamed: "2_5_GBPS=Gbps2Point5",
    },
    Family {
        field: "port_info.port_state",
        prefixes: &["IBV_PORT_", "IB_PORT_", "PORT_"],
        renamed: "INIT=Initialize",
    },
];

impl Family {
    fn number(&self, schema: &Schema) -> Option<&'static Number> {
        match Selector::new(schema, self.field).ok()?.ty {
            Type::Number(number) => Some(number),
            _ => None,
        }
    }

    fn without_prefix<'a>(&self, name: &'a str) -> Option<&'a str> {
        self.prefixes.iter().find_map(|prefix| {
            let (start, rest) = name.split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest)
        })
    }

    fn value(&self, number: &Number, name: &str) -> Option<u64> {
        let mut pairs = self.renamed.split_whitespace().filter_map(|pair| pair.split_once('='));
        let ours = pairs.find(|(theirs, _)| is_spelled(theirs, name)).map(|(_, ours)| ours.into());
        let ours = ours.unwrap_or_else(|| name.to_ascii_uppercase().replace("_GBPS", " Gb/s"));
        // What follows a prefix is a name, also where it would fit the field as a number.
        number.parse(&ours).ok().filter(|&value| ours.parse() != Ok(value))
    }
}

/// The field and the value that a constant such as `REJ_TIMEOUT` or `IBV_MTU_4096` stands for.
pub fn constant(schema: &Schema, name: &str) -> Option<(&'static str, u64)> {
    FAMILIES.iter().find_map(|family| {
        let name = family.without_prefix(name.trim())?;
        Some((family.field, family.value(family.number(schema)?, name)?))
    })
}

/// The reason that a constant such as `REJ_TIMEOUT` stands for.
pub(crate) fn reject_reason(name: &str) -> Option<u16> {
    let Kind::Number(number) = &CmRej::TABLE.field("reason")?.kind else { return None };
    let family = FAMILIES.first()?;
    family.value(number, family.without_prefix(name)?)?.try_into().ok()
}

/// The value of `number` that has this name in C, with or without its prefix.
pub fn named_value(schema: &Schema, number: &Number, name: &str) -> Option<u64> {
    let is_alike = |other: &Number| match (number.meaning, other.meaning) {
        (Meaning::Names(own), Meaning::Names(other)) => {
            own.iter().map(|name| name.ident).eq(other.iter().map(|name| name.ident))
        }
        (own, other) => matches!((own, other), (Meaning::Status, Meaning::Status)),
    };
    let mut families = FAMILIES.iter().filter(|family| family.number(schema).is_some_and(is_alike));
    families.find_map(|family| family.value(number, family.without_prefix(name).unwrap_or(name)))
}
