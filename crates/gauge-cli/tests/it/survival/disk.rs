//! A disk that is full, and a folder that cannot be written.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use super::*;

/// `program` in the folder and the environment of `run`.
fn in_place_of(run: &Command, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(run.get_current_dir().unwrap());
    for (name, value) in run.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// No file may grow past so many blocks, of 512 or 1,024 bytes by the shell.
fn with_room_for(blocks: usize, run: &Command) -> Ran {
    let script = format!("ulimit -f {blocks} && exec \"$0\" \"$@\"");
    Ran::of(
        in_place_of(run, "sh")
            .args(["-c", &script])
            .arg(run.get_program())
            .args(run.get_args()),
    )
}

#[test]
fn a_full_disk_stops_the_run_with_a_whole_journal() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let run = format!("{FILE} {} --concurrency 1 --out run", judge.flags());
    let ran = with_room_for(8, &project.command(&run)).exits(2);
    ran.mentions("cannot write run/sweep.jsonl")
        .mentions("free some space and --resume");
    let kept = measured(&project, "run");
    assert!((1..3 * CASES).contains(&kept));
    assert_eq!(judge.asked().len(), kept + 1);

    let resume = format!("{run} --resume");
    project.run(&resume).exits(0);
    assert_eq!(findings(&project, "run"), unbroken(&project, FILE));
    assert_eq!(judge.asked().len(), 3 * CASES + 1);

    let report = project.read("run/report.json");
    with_room_for(1, &project.command("report run"))
        .exits(2)
        .mentions("cannot write run/report.json")
        .mentions("free some space");
    assert_eq!(project.read("run/report.json"), report);
}

#[test]
fn a_disk_with_no_room_for_the_header_costs_no_request_and_does_not_use_the_folder_up() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let run = format!("{FILE} {} --out run", judge.flags());
    with_room_for(1, &project.command(&run))
        .exits(2)
        .mentions("cannot write run/sweep.jsonl");
    assert!(judge.asked().is_empty());
    project.run(&run).exits(0);
}

#[test]
fn a_merge_that_finds_no_room_can_be_made_again() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    project
        .run(&format!("{FILE} {} --out run", judge.flags()))
        .exits(0);
    let merge = "merge run --out whole";
    with_room_for(8, &project.command(merge))
        .exits(2)
        .mentions("cannot write whole/sweep.jsonl")
        .mentions("free some space and try again");
    project.run(merge).exits(0);
    assert_eq!(findings(&project, "whole"), findings(&project, "run"));
}

/// Root may write anywhere, so it runs the binary as `nobody`, from a place that everyone can reach.
fn without_privilege(project: &Project, words: &str) -> Ran {
    const NOBODY: u32 = 65534;
    let mut run = project.command(words);
    if !rustix::process::geteuid().is_root() {
        return Ran::of(&mut run);
    }
    let binary = project.path("webmcp-gauge");
    if !binary.exists() && fs::hard_link(run.get_program(), &binary).is_err() {
        // A file that this process had open for writing could be busy in another test's fork.
        Ran::of(Command::new("cp").arg(run.get_program()).arg(&binary)).exits(0);
    }
    fs::set_permissions(project.path(""), Permissions::from_mode(0o755)).unwrap();
    Ran::of(
        in_place_of(&run, binary)
            .args(run.get_args())
            .uid(NOBODY)
            .gid(NOBODY),
    )
}

#[test]
fn a_read_only_folder_is_refused_before_any_request() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    let run = format!("{FILE} {}", judge.flags());
    project
        .run(&format!("{run} --out run --max-requests 2"))
        .exits(2);
    let journal = project.read("run/sweep.jsonl");
    let set_mode =
        |name, mode| fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
    set_mode("run", 0o555);
    // A journal that can be written is no use where its report cannot.
    for (journal_mode, out) in [
        (0o444, "run/inner"),
        (0o444, "run --resume"),
        (0o666, "run --resume"),
    ] {
        set_mode("run/sweep.jsonl", journal_mode);
        let ran = without_privilege(&project, &format!("{run} --out {out}")).exits(2);
        ran.mentions("cannot write")
            .mentions("Permission denied")
            .mentions("--out");
    }
    set_mode("run", 0o755);
    assert_eq!(project.read("run/sweep.jsonl"), journal);
    assert_eq!(judge.asked().len(), 2);
}

#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    let (project, judge) = (shop(), ScriptedJudge::new(choose));
    project
        .run(&format!("{FILE} {} --out run", judge.flags()))
        .exits(0);
    let report = project.path("run/report.json");
    fs::set_permissions(&report, Permissions::from_mode(0o600)).unwrap();
    project.run("report run").exits(0);
    assert_eq!(
        report.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}
