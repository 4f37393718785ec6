//! What InfiniBand ports last said of their lanes and MTU.

use mad_codec::ib::smp::{PortInfo, SlToVlMappingTable, SlToVlModifier};
use mad_codec::layout::View;
use mad_codec::{Attribute, Layout, Protocol};

use crate::model::{Fabric, PortId, facts};

impl Fabric {
    pub(crate) fn port_info(&self, port: PortId) -> Option<View<'_>> {
        self.setting::<PortInfo>(port, port.number.into())
    }

    /// The lane that each SL takes from one port of a switch to another.
    pub(super) fn lanes_by_level(&self, entry: PortId, exit: PortId) -> Option<[u8; 16]> {
        // One Set may have written the maps of many ports.
        let scopes = [(false, false), (true, false), (false, true), (true, true)];
        scopes.into_iter().find_map(|(all_inputs, all_outputs)| {
            let mut word = [0; 4];
            let input = if all_inputs { 0 } else { entry.number };
            let output = if all_outputs { 0 } else { exit.number };
            let fits = SlToVlModifier::ALL_INPUT_PORTS.write(&mut word, &all_inputs)
                && SlToVlModifier::ALL_OUTPUT_PORTS.write(&mut word, &all_outputs)
                && SlToVlModifier::INPUT_PORT.write(&mut word, &input)
                && SlToVlModifier::OUTPUT_PORT.write(&mut word, &output);
            let modifier = fits.then_some(u32::from_be_bytes(word))?;
            self.setting::<SlToVlMappingTable>(exit, modifier)?.get(SlToVlMappingTable::VLS)
        })
    }

    fn setting<A: Attribute + Layout>(&self, port: PortId, modifier: u32) -> Option<View<'_>> {
        let (protocol, definition) = (Protocol::Subn, Protocol::Subn.attribute(A::ID)?);
        let attribute = facts::Attribute { view: A::view(&[]), protocol, definition, modifier };
        self.settings()?.recall(self.topology(), port, &attribute).map(A::view)
    }
}
