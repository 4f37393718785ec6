//! Lets a pipeline feed a fabric or an analysis.

use std::io;

use mad_dissect::output::{Batch, Icrcs, Needs, Output};

use super::{Analysis, Traffic};
use crate::model::Fabric;

impl Analysis {
    /// Lends the two halves to a pipeline, which can run them side by side.
    pub fn outputs(&mut self) -> [&mut dyn Output; 2] {
        [&mut self.fabric, &mut self.traffic]
    }
}

impl Output for Fabric {
    /// The model believes only responses.
    fn needs(&self) -> Needs {
        Needs { icrcs: Icrcs::Responses, ..Needs::PACKETS }
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        batch.for_each_packet(|packet| self.observe(packet));
        Ok(())
    }
}

impl Output for Traffic {
    fn needs(&self) -> Needs {
        Needs { icrcs: Icrcs::All, ..Needs::PACKETS }
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        batch.for_each_packet(|packet| self.observe(packet));
        Ok(())
    }
}
