//! What a journal accepts, and that a refusal leaves it untouched.

use std::fs;

use gauge_sweep::sweep::Existing;
use gauge_sweep::{Error, Journal, Page, Secrets, Sweep};
use gauge_taxonomy::run::Header;
use gauge_taxonomy::trial::Cause;
use serde_json::json;

use crate::fixtures::*;

async fn finished() -> (Folder, Header) {
    let (folder, header) = (Folder::new(), header(searches(3)));
    folder.fill(sweep(&header, &Scripted::obedient())).await;
    (folder, header)
}

#[test]
fn a_second_writer_is_refused_until_the_first_has_ended() {
    let (folder, header) = (Folder::new(), header(searches(1)));
    let first = folder.resume(&header).unwrap();
    assert!(matches!(
        folder.resume(&header).unwrap_err(),
        Error::Occupied { .. }
    ));
    drop(first);
    assert!(folder.resume(&header).is_ok());
}

#[tokio::test]
async fn a_used_folder_is_refused_untouched() {
    let (folder, header) = finished().await;
    let before = folder.text();
    let error = Journal::create(folder.0.path(), header.clone(), Secrets::default()).unwrap_err();
    assert!(matches!(error, Error::Occupied { .. }), "{error}");
    assert_eq!(folder.text(), before);
    assert_eq!(error.hint(), Some(gauge_taxonomy::Hint::ResumeOrOverwrite));
    fs::rename(folder.file(), folder.0.path().join("report.json")).unwrap();
    let error = Journal::create(folder.0.path(), header, Secrets::default()).unwrap_err();
    assert!(matches!(error, Error::Occupied { .. }), "{error}");
    assert!(!folder.file().exists());
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let folder = Folder::new();
    let (file, read_only) = (
        folder.0.path().join("file"),
        folder.0.path().join("read-only"),
    );
    fs::write(&file, "").unwrap();
    fs::create_dir(&read_only).unwrap();
    let mut permissions = read_only.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&read_only, permissions).unwrap();
    // Permissions do not hold root back.
    if fs::write(read_only.join("probe"), "").is_ok() {
        fs::create_dir(read_only.join(Journal::FILE)).unwrap();
    }
    for out in [file.join("out"), read_only] {
        let error = Journal::create(&out, header(searches(1)), Secrets::default()).unwrap_err();
        assert!(matches!(error, Error::Write { .. }));
        assert!(error.to_string().contains(out.to_str().unwrap()), "{error}");
    }
}

#[tokio::test]
async fn another_experiment_may_not_resume_it() {
    let (folder, header) = finished().await;
    let before = folder.text();
    type Change = fn(&mut Header);
    let changes: [(Change, &str); 7] = [
        (
            |header| header.judge.model = "other".into(),
            "another judge",
        ),
        (|header| header.judge.prompt = Some("2".into()), "prompt"),
        (
            |header| header.judge.sampling = json!({ "temperature": 1 }),
            "sampling",
        ),
        (
            |header| header.suite.cases[0].messages.clear(),
            "another suite",
        ),
        (
            |header| header.subject.manifest_digest = None,
            "another page",
        ),
        (
            |header| header.settings.max_steps = Some(1),
            "limit on steps",
        ),
        (|header| header.plan.cases.truncate(1), "left out"),
    ];
    for (change, words) in changes {
        let mut other = header.clone();
        change(&mut other);
        let error = folder.resume(&other).unwrap_err();
        assert!(matches!(error, Error::Mismatch { .. }), "{error}");
        assert_eq!(&folder.text(), &before);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_plan_may_grow_and_concurrency_may_change_but_the_tools_may_not() {
    let (folder, mut header) = finished().await;
    (header.plan.sessions, header.settings.concurrency) = (2, 8);
    let (before, judge, mut edited) = (folder.text(), Scripted::obedient(), shop());
    edited.tools[0].description.push('!');
    let other = Sweep::new(Page::manifest(edited, "shop.json"), header.suite.clone())
        .named_judge("", judge.clone());
    let error = other
        .out(folder.0.path(), Existing::Continue)
        .start()
        .unwrap_err();
    assert!(matches!(error, Error::Mismatch { .. }), "{error}");
    assert_eq!(folder.text(), before);
    folder.fill(sweep(&header, &judge)).await;
    assert_eq!(
        (
            judge.asked().len(),
            folder.run().coverage().measured,
            folder.run().header()
        ),
        (3, 6, &header)
    );
}

#[tokio::test]
async fn a_resume_fills_just_what_was_not_measured_and_stores_the_tools_once() {
    let (folder, header) = (Folder::new(), header(searches(3)));
    let flaky = Scripted::new(|asked| {
        if asked.index == 1 {
            failing(Cause::JudgeUnavailable, false)
        } else {
            calls(&[])
        }
    });
    folder.fill(sweep(&header, &flaky)).await;
    folder.fill(sweep(&header, &Scripted::obedient())).await;
    assert_eq!(
        endings(&folder.run()),
        [
            "1:1:s0 not_selected",
            "1:1:s1 selected",
            "1:1:s2 not_selected"
        ]
    );
    let whole = folder.text();
    assert_eq!(
        (whole.lines().count(), whole.matches("Finds items.").count()),
        (5, 1)
    );
    folder.fill(sweep(&header, &flaky)).await;
    assert_eq!(folder.text(), whole);
}

#[tokio::test]
async fn a_torn_last_line_is_made_again_and_earlier_damage_is_refused() {
    let (folder, header) = finished().await;
    let whole = folder.text();
    for (lost, asked) in [(1, 0), (2, 1), (40, 1)] {
        fs::write(folder.file(), &whole[..whole.len() - lost]).unwrap();
        let judge = Scripted::obedient();
        folder.fill(sweep(&header, &judge)).await;
        assert_eq!(
            (judge.asked().len(), folder.run().attempts().len()),
            (asked, 3),
            "{lost}"
        );
    }
    let headless = whole.split_once('\n').unwrap().1.to_owned();
    for (text, words) in [
        (whole.replacen("\n{", "\n", 1), "line 2 is damaged"),
        (headless, "no header"),
        ("my notes".to_owned(), "line 1"),
    ] {
        fs::write(folder.file(), &text).unwrap();
        let error = folder
            .resume(&header)
            .unwrap_err()
            .explain(gauge_taxonomy::Hint::text);
        assert!(error.contains(words), "{error}");
        assert_eq!(folder.text(), text);
    }
}
