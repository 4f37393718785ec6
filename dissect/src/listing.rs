//! Lists packets as the output options say, for the plain listing, `decode` and `record`.

use crate::console::{self, Outcome, Usage};
use crate::options::Options;
use crate::saving::{Format, Saving, Unfinished};
use crate::{input, two_passes};
use mad_dissect::output::{OutputFile, Printer};
use mad_dissect::pipeline::{Outcomes, Summary};
use mad_dissect::{Output, Pipeline, Source, source};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Where the selected packets go: standard output, a capture, or both.
pub struct Listing {
    pipeline: Pipeline,
    printer: Option<Printer<Screen>>,
    saving: Option<Saving>,
    has_seen_frames: bool,
}

impl Listing {
    /// Checks the options, so that a mistake is refused before anything is read.
    ///
    /// With `out`, the selected frames are written to that capture. As in tshark, they are then
    /// listed only if an option asks for a form.
    pub fn new(options: &Options, out: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let mut pipeline = options.pipeline()?;
        pipeline.names_source = inputs.len() > 1;
        // Unfinished transfers are noted at the end, whatever the output.
        pipeline.follows_transfers = true;
        let mut printer = options.printer(Screen { is_optional: out.is_some(), failure: None })?;
        if pipeline.filter.is_none() && pipeline.count.is_none() {
            printer.show_timeouts();
        }
        let lists = !options.is_silent() && (out.is_none() || options.asks_for_output());
        let printer = Some(printer).filter(|_| lists);
        if printer.is_some() && out.is_some_and(OutputFile::is_standard_output) {
            let why = "the capture and the listing cannot both go to standard output";
            return Err(Usage::new(why).into());
        }
        if out == Some(Path::new("-")) && io::stdout().is_terminal() {
            return Err(Usage::new("a capture is not written to a terminal; give -w a file").into());
        }
        let saving =
            out.map(|out| Saving::start(out, inputs, Format::Capture, Unfinished::Replace));
        Ok(Self { pipeline, printer, saving: saving.transpose()?, has_seen_frames: false })
    }

    /// The listing of live traffic, whose source writes the capture `out` itself. As in tshark,
    /// there is then a listing only if an option asks for a form.
    pub fn beside(options: &Options, out: Option<&Path>) -> anyhow::Result<Option<Self>> {
        let lists = out.is_none() || options.asks_for_output();
        if lists && out == Some(Path::new("-")) {
            return Err(Usage::new("-w - leaves no room on standard output for a listing").into());
        }
        lists.then(|| Self::new(options, None, &[])).transpose()
    }

    /// Lists inputs one after another, also after one that is damaged, and ends the run.
    pub fn run(
        self,
        sources: impl Iterator<Item = Result<Box<dyn Source>, source::Error>>,
    ) -> Outcome {
        self.list(sources.map(|opened| opened.map(|source| (None, source))))
    }

    /// As [`run`](Self::run), but reads each input once before it lists it.
    pub fn run_twice(self, paths: &[PathBuf]) -> Outcome {
        let passes = paths.iter().map(|path| two_passes::first(path));
        self.list(passes.map(|pass| pass.map(|(outcomes, source)| (Some(outcomes), source))))
    }

    fn list(
        mut self,
        mut sources: impl Iterator<Item = Result<(Option<Outcomes>, Box<dyn Source>), source::Error>>,
    ) -> Outcome {
        let mut is_sound = true;
        while self.pipeline.count != Some(0)
            && let Some(opened) = sources.next()
        {
            let damage = match opened {
                Ok((outcomes, mut source)) => {
                    self.pipeline.outcomes = outcomes;
                    let summary = self.read(&mut *source)?;
                    if !self.pipeline.all_frames {
                        input::note_if_no_mads(source.name(), &summary);
                    }
                    summary.damage
                }
                Err(error) => Some(error),
            };
            is_sound &= damage.is_none();
            damage.filter(|damage| !input::is_noted(damage)).into_iter().for_each(console::note);
        }
        self.end(is_sound)?;
        Ok(if is_sound { ExitCode::SUCCESS } else { console::damaged() })
    }

    /// Lists one input, and says what was left open or forgotten at its end.
    pub fn read(&mut self, source: &mut dyn Source) -> io::Result<Summary> {
        // The capture comes first, since the listing may wait for its reader.
        let saving = self.saving.iter_mut().map(|saving| saving as &mut dyn Output);
        let outputs = saving.chain(self.printer.iter_mut().map(|printer| printer as _));
        let mut summary = input::run(source, &mut self.pipeline, outputs.collect())?;
        self.has_seen_frames |= summary.frames() > 0;
        if !summary.stopped_early {
            for note in summary.tracker.closing_notes() {
                console::note(format_args!("{}: {note}", source.name()));
            }
        }
        Ok(summary)
    }

    /// Ends the run. Unless its input was sound, the capture replaces no older file.
    pub fn end(self, is_sound: bool) -> anyhow::Result<()> {
        let printer = self.printer.filter(|_| is_sound || self.has_seen_frames);
        let screen = printer.map(Printer::finish).transpose()?;
        let was_silent = !self.has_seen_frames && self.pipeline.count != Some(0);
        match self.saving {
            None => {}
            Some(saving) if !is_sound => saving.cut_short(Unfinished::KeepBoth)?,
            // A source that fails may still have written a file header.
            Some(saving) if was_silent && saving.is_live() && saving.would_replace() => {
                anyhow::bail!("no packet arrived, so the older capture is left as it was")
            }
            Some(saving) => saving.finish()?,
        }
        let failure = screen.and_then(|screen| screen.failure).map(anyhow::Error::new);
        failure.filter(|error| !console::is_closed_pipe(error)).map_or(Ok(()), Err)
    }
}

/// Standard output. While a capture is written too, a failure to print waits for the end of the run.
struct Screen {
    is_optional: bool,
    failure: Option<io::Error>,
}

impl Write for Screen {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if !self.is_optional {
            console::print(text)?;
        } else if self.failure.is_none() {
            self.failure = console::print(text).err();
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
