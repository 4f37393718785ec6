//! The pipeline gives the same on several threads as on one, however many processors there are.

use crate::SCHEMA;
use crate::support::{corpus, maddump, maddump_with_input};
use mad_dissect::fields::Selector;
use mad_dissect::output::check::{Check, Form};
use mad_dissect::output::json::Json;
use mad_dissect::output::{Batch, Needs, Printer, Renderer, Text, Writer};
use mad_dissect::pipeline::Summary;
use mad_dissect::{Filter, Output, Pipeline, source};
use mad_fabric::documents::report::{Options, Report};
use mad_fabric::model::Fabric;
use mad_fabric::{Analysis, Question};
use std::io::{self, Cursor};
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

const THREADS: usize = 4;

fn capture() -> Vec<u8> {
    std::fs::read(corpus("opensm/faults.pcap")).unwrap()
}

/// Several threads get batches of a few frames, and one thread the usual ones.
fn pipeline(threads: usize) -> Pipeline {
    let mut pipeline = Pipeline::new(&SCHEMA);
    pipeline.threads = NonZero::new(threads);
    pipeline.batch_len = (threads > 1).then_some(2000);
    pipeline
}

fn run(
    mut pipeline: Pipeline,
    capture: &[u8],
    outputs: &mut [&mut dyn Output],
) -> io::Result<Summary> {
    let mut source = source::read(&SCHEMA, "capture", Cursor::new(capture.to_vec())).unwrap();
    pipeline.run(&mut *source, outputs)
}

/// How many packets are listed, and whether damage is met, once both agree with one thread's.
fn listed(capture: &[u8], set_up: impl Fn(&mut Pipeline)) -> (usize, bool) {
    let [one, several] = [1, THREADS].map(|threads| {
        let (mut pipeline, mut printer) =
            (pipeline(threads), Printer::new(Text::default(), vec![]));
        set_up(&mut pipeline);
        let damage = run(pipeline, capture, &mut [&mut printer]).unwrap().damage;
        (String::from_utf8(printer.finish().unwrap()).unwrap(), damage.map(|it| it.to_string()))
    });
    assert!(one == several);
    (one.0.lines().count(), one.1.is_some())
}

/// An output that hands each batch to a function.
struct Probe<F>(Needs, F);

impl<F: FnMut(&Batch) -> io::Result<()> + Send> Output for Probe<F> {
    fn needs(&self) -> Needs {
        self.0
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        self.1(batch)
    }
}

fn has_frame(batch: &Batch, number: u64) -> bool {
    batch.block.frames().any(|frame| frame.number == number)
}

#[test]
fn every_output_gives_what_it_gives_on_one_thread() {
    let [one, several] = [1, THREADS].map(|threads| {
        let mut pipeline = pipeline(threads);
        pipeline.name_nodes::<Fabric>();
        pipeline.filter = Some(Filter::compile(&SCHEMA, "port_info || txn.retry").unwrap());
        let by = Some(Selector::new(&SCHEMA, "frame.destination_name").unwrap());
        let mut analysis = Analysis::new(Question { is_filtered: true, by, ..Question::default() });
        let (mut json, mut writer) = (Printer::new(Json, vec![]), Writer::new(vec![]));
        let mut problems = vec![];
        let mut check = Check::new(Form::Text, &mut problems);
        let [fabric, traffic] = analysis.outputs();
        let outputs: &mut [&mut dyn Output] =
            &mut [&mut json, &mut writer, &mut check, fabric, traffic];
        run(pipeline, &capture(), outputs).unwrap().intact().unwrap();
        check.finish().unwrap();
        let report = Report::new(
            analysis.conclude(&[], None),
            Options { limit: 1000, ..Options::default() },
        );
        [json.finish().unwrap(), writer.finish().unwrap(), problems, report.json().into()]
    });
    for (index, (one, several)) in one.iter().zip(&several).enumerate() {
        assert!(!one.is_empty() && one == several, "output {index} differs");
    }
}

/// The first batches can pass only if all of them are being rendered at once.
#[test]
fn rendering_runs_on_every_thread() {
    #[derive(Default)]
    struct Meeting(Arc<(Mutex<usize>, Condvar)>);

    impl Output for Meeting {
        fn renderer(&self) -> Option<Renderer> {
            let meeting = Arc::clone(&self.0);
            Some(Box::new(move |_, _| {
                let (present, arrival) = &*meeting;
                let mut present = present.lock().unwrap();
                *present += 1;
                arrival.notify_all();
                let patience = Duration::from_secs(120);
                let waited = arrival.wait_timeout_while(present, patience, |it| *it < THREADS);
                assert!(!waited.unwrap().1.timed_out(), "a thread never came");
            }))
        }
    }

    let mut pipeline = pipeline(THREADS);
    (pipeline.batch_len, pipeline.last_frame) = (Some(1), Some(THREADS as u64));
    let summary = run(pipeline, &capture(), &mut [&mut Meeting::default()]);
    assert_eq!(summary.unwrap().frames(), THREADS as u64);
}

/// The first batch can pass only if the other thread sets the second aside, and renders the third.
#[test]
fn a_slow_batch_holds_up_no_thread_and_the_order_is_kept() {
    #[derive(Default)]
    struct Race {
        rendered: Arc<(Mutex<u64>, Condvar)>,
        rendered_before_writing: Option<u64>,
        text: Vec<u8>,
    }

    impl Output for Race {
        fn renderer(&self) -> Option<Renderer> {
            let rendered = Arc::clone(&self.rendered);
            Some(Box::new(move |batch, text| {
                batch.block.frames().for_each(|frame| text.push_str(&format!("{} ", frame.number)));
                let (count, change) = &*rendered;
                let mut count = count.lock().unwrap();
                *count += 1;
                change.notify_all();
                let patience = Duration::from_secs(120);
                let is_held = |count: &mut u64| has_frame(batch, 1) && *count < 3;
                assert!(
                    !change.wait_timeout_while(count, patience, is_held).unwrap().1.timed_out()
                );
            }))
        }

        fn take_text(&mut self, text: &[u8]) -> io::Result<()> {
            self.rendered_before_writing.get_or_insert(*self.rendered.0.lock().unwrap());
            self.text.extend(text);
            Ok(())
        }
    }

    let (mut pipeline, mut race, mut mads) = (pipeline(2), Race::default(), 0);
    (pipeline.batch_len, pipeline.last_frame) = (Some(1), Some(9));
    let mut later = Probe(Needs::FRAMES, |batch: &Batch| {
        for packet in batch.packets() {
            assert_eq!(packet.mad.map(|mad| mad.bytes()), packet.link.mad(packet.frame.data));
            mads += usize::from(packet.mad.is_some());
        }
        Ok(())
    });
    run(pipeline, &capture(), &mut [&mut race, &mut later]).unwrap().intact().unwrap();
    assert_eq!(race.text, b"1 2 3 4 5 6 7 8 9 ");
    assert_eq!((race.rendered_before_writing, mads), (Some(3), 9));
}

#[test]
fn a_limit_ends_the_run_within_a_batch_and_before_any_damage() {
    let mut capture = capture();
    let (whole, _) = listed(&capture, |_| {});
    capture.pop();
    assert_eq!(listed(&capture, |_| {}), (whole - 1, true));
    for limit in [301, whole - 1] {
        assert_eq!(listed(&capture, |it| it.count = Some(limit as u64)), (limit, false));
        assert_eq!(listed(&capture, |it| it.last_frame = Some(limit as u64)), (limit, false));
    }
}

#[test]
fn an_output_s_error_ends_the_run_after_the_batches_before_it() {
    let mut failing = Probe(Needs::FRAMES, |batch: &Batch| {
        if has_frame(batch, 301) { Err(io::Error::other("full")) } else { Ok(()) }
    });
    let (mut pipeline, mut printer) = (pipeline(THREADS), Printer::new(Text::default(), vec![]));
    pipeline.batch_len = Some(1);
    let error = run(pipeline, &capture(), &mut [&mut failing, &mut printer]).err().unwrap();
    assert_eq!(error.to_string(), "full");
    assert_eq!(String::from_utf8(printer.finish().unwrap()).unwrap().lines().count(), 300);
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller() {
    for frame in (300..340).step_by(5) {
        let mut failing = Probe(Needs::FRAMES, |batch: &Batch| {
            if has_frame(batch, frame) { std::panic::panic_any(frame) } else { Ok(()) }
        });
        let outputs: &mut [&mut dyn Output] = &mut [&mut failing, &mut Fabric::default()];
        let ended = catch_unwind(AssertUnwindSafe(|| run(pipeline(THREADS), &capture(), outputs)));
        assert_eq!(ended.err().unwrap().downcast_ref(), Some(&frame));
    }
}

#[test]
fn packets_are_tracked_only_if_that_is_needed() {
    for needs in [Needs::FRAMES, Needs::PACKETS] {
        let mut is_tracked = false;
        let mut probe = Probe(needs, |batch: &Batch| {
            is_tracked |= batch.packets().any(|packet| packet.tracked.txn.is_some());
            Ok(())
        });
        run(pipeline(1), &capture(), &mut [&mut probe]).unwrap().intact().unwrap();
        assert_eq!(is_tracked, needs.tracking);
    }
}

#[test]
fn only_the_name_fields_ask_for_names() {
    let reads_names = |text| Filter::compile(&SCHEMA, text).unwrap().reads_names();
    assert!(reads_names("mad.status == 0 && !(frame.source_name contains \"leaf\")"));
    assert!(reads_names("info == frame.destination_name"));
    assert!(!reads_names("frame.number > 3 || info contains \"leaf\" || node_description"));
}

#[test]
fn the_program_lists_a_long_file_as_it_does_a_pipe() {
    let (capture, file) = (capture().repeat(3), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &capture).unwrap();
    let from_file = maddump(["-c", "2001", file.path().to_str().unwrap()]).ok();
    assert_eq!(from_file.lines().count(), 2001);
    assert!(from_file == maddump_with_input(["-c", "2001", "-"], &capture).ok());
}
