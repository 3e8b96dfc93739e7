//! However a run is cut or split, it ends as an unbroken one does.

use std::fs;

use gauge_sweep::Journal;
use gauge_taxonomy::run::{Arm, Header, Patch, Run};
use gauge_taxonomy::suite::{Case, ExpectedCall};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::fixtures::*;

/// Every sort of outcome over two arms and two sessions, with text that can be cut inside a character.
fn mixed(concurrency: u32) -> Header {
    let wanting = |id: &str, text: &str| Case::new(id, text, ExpectedCall::new("add_item"));
    let mut header = header(vec![
        wanting("お茶", "add_item"),
        wanting("wrong", "check_out"),
        wanting("looks", "search"),
        Case::control("quiet", "nothing"),
        Case::control("eager", "søk"),
    ]);
    let mut hidden = Patch::of("add_item");
    hidden.remove = true;
    header.plan = header
        .plan
        .with_arms(vec![Arm::main(), Arm::new("hidden", vec![hidden])])
        .unwrap();
    (header.plan.sessions, header.settings.concurrency) = (2, concurrency);
    header
}

fn fill(folder: &Folder, header: &Header) -> Run {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    assert_eq!(
        runtime.block_on(folder.fill(sweep(header, &Scripted::obedient()))),
        None
    );
    folder.run()
}

fn runner(cases: u32) -> TestRunner {
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn a_journal_that_is_cut_at_any_byte_resumes_to_the_same_outcomes() {
    let unbroken = Folder::new();
    let expected = endings(&fill(&unbroken, &mixed(1)));
    assert_eq!(expected.len(), 20);
    let whole = unbroken.text();
    let mut edges = vec![0, 1];
    edges.extend(
        whole
            .match_indices(['\n', 'お'])
            .flat_map(|(at, _)| [at, at + 1]),
    );
    let cut = prop_oneof![0..=whole.len(), prop::sample::select(edges)];
    let resumes = |(first, second, concurrency): (usize, usize, u32)| {
        let folder = Folder::new();
        fs::write(folder.file(), &whole).unwrap();
        for cut in [first, second] {
            let bytes = fs::read(folder.file()).unwrap();
            let kept = &bytes[..cut.min(bytes.len())];
            fs::write(folder.file(), kept).unwrap();
            let run = fill(&folder, &mixed(concurrency));
            prop_assert_eq!(&endings(&run), &expected);
            prop_assert_eq!((run.attempts().len(), run.manifest()), (20, Some(&shop())));
            let lines = kept.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
            prop_assert!(folder.text().as_bytes().starts_with(&kept[..lines]));
        }
        Ok(())
    };
    runner(64)
        .run(&(cut.clone(), cut, 1..5_u32), resumes)
        .unwrap();
}

#[test]
fn shards_merge_in_any_order_to_the_same_outcomes() {
    let expected = endings(&fill(&Folder::new(), &mixed(1)));
    let orders = (1..7_u32).prop_flat_map(|count| Just(Vec::from_iter(1..=count)).prop_shuffle());
    let merges = |order: Vec<u32>| {
        let shard = |index: &u32| {
            let mut header = mixed(*index);
            header.plan.shard = Some(format!("{index}/{}", order.len()).parse().unwrap());
            fill(&Folder::new(), &header)
        };
        let merged = order
            .iter()
            .map(shard)
            .reduce(|one, other| one.merge(other).unwrap())
            .unwrap();
        let folder = Folder::new();
        Journal::store(folder.0.path(), &merged).unwrap();
        let stored = folder.run();
        prop_assert_eq!(&endings(&stored), &expected);
        prop_assert_eq!(
            (stored.attempts().len(), stored.manifest()),
            (20, Some(&shop()))
        );
        Ok(())
    };
    runner(24).run(&orders, merges).unwrap();
}
