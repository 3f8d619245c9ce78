//! Interruptions, full disks, damaged models and dangerous paths.

use std::{
    fs,
    io::{Read, Write},
    process::Stdio,
};

use crate::{
    methods::small_set,
    support::{HAIRPIN, PROTEIN_G, Scratch, repository},
};

fn many_proteins() -> String {
    (0..6000).map(|index| format!(">p{index}\n{PROTEIN_G}\n")).collect()
}

#[test]
fn damaged_and_newer_models_are_refused() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", PROTEIN_G);
    let whole = fs::read(repository().join("fixtures/models/v1/fast.model")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for (bytes, message) in [
        (&whole[..whole.len() - 1], "cut short or damaged"),
        (&flipped, "cut short or damaged"),
        (b"betaturn model 99\n", "format version 99"),
        (b"svm_type c_svc\n", "not a betaturn model"),
    ] {
        scratch.write("own.model", bytes);
        assert!(scratch.fail("predict in.fasta --model own.model", 1).contains(message), "{message}");
    }
}

#[test]
fn an_output_that_names_an_input_is_refused() {
    let scratch = small_set(3);
    scratch.write("in.fasta", PROTEIN_G);
    scratch.write("models/a.pdb", fs::read(repository().join(HAIRPIN)).unwrap());
    fs::hard_link(scratch.path("in.fasta"), scratch.path("alias")).unwrap();
    for command in [
        "predict in.fasta --model fast -o ./in.fasta",
        "predict in.fasta --model fast --report alias",
        "predict models/a.pdb --model fast --b-factor models/a.pdb",
        "scan in.fasta --model fast --region 3-6 --heat-map in.fasta",
        "assign models -o models/a.pdb",
        "train set --method lrnn -o set/labels.jsonl",
    ] {
        assert!(scratch.fail(command, 1).contains("would overwrite the input"), "{command}");
    }
    assert_eq!(scratch.read("in.fasta"), PROTEIN_G);
}

#[test]
fn only_records_are_limited_in_files_that_stream() {
    let (scratch, filler) = (Scratch::new(), format!("{:1000}\n", "").repeat(6000));
    let label = |id| format!(r#"{{"id":"{id}","sequence":"YNGKT","turn":"ttttn","probability":[1,1,1,1,0]}}"#);
    for (command, records) in [
        ("predict in --model fast", [1, 2, 3, 4].map(|id| format!(">{id}\nYNGK\n"))),
        ("svm train in out", [1, 2, 1, 2].map(|class| format!("{class} 1:{class}\n"))),
        ("evaluate in in", [1, 2, 3, 4].map(|id| label(id) + "\n")),
    ] {
        scratch.write("in", records.join(&filler));
        scratch.run(command);
        scratch.write("in", records.concat() + &filler.repeat(3));
        assert!(scratch.fail(command, 1).contains("limit of 16 MiB"), "{command}");
    }
}

#[test]
fn a_late_error_leaves_the_earlier_output() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", many_proteins() + ">p0\nYNGK\n");
    scratch.write("out.tsv", "earlier");
    scratch.fail("predict in.fasta --model fast -o out.tsv", 1);
    assert_eq!((scratch.read("out.tsv"), scratch.names().len()), ("earlier".into(), 2));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", many_proteins());
    let mut child =
        scratch.command("predict in.fasta --model fast").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_the_earlier_output() {
    for (signal, status, files) in [("INT", Some(130), 1), ("TERM", Some(130), 1), ("KILL", None, 2)] {
        let scratch = Scratch::new();
        scratch.write("out.tsv", "earlier");
        let mut child = scratch.command("predict - --model fast -o out.tsv").stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so the run is under way; and it cannot end while the pipe is open.
        let mut input = child.stdin.take().unwrap();
        input.write_all(many_proteins().as_bytes()).unwrap();
        send(signal, &child);
        assert_eq!((child.wait().unwrap().code(), scratch.read("out.tsv")), (status, "earlier".into()));
        // Only a kill that cannot be caught leaves its hidden draft.
        assert_eq!(scratch.names().len(), files);
        assert!(scratch.names().iter().all(|name| name == "out.tsv" || name.ends_with(".partial")));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_earlier_files() {
    let scratch = small_set(6);
    scratch.write("own.model", "earlier");
    scratch.write("out/results.json", "earlier");
    for (arguments, file) in [("train set -o own.model", "own.model"), ("cv set -o out", "out/results.json")] {
        // A limit on the size of files fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {arguments} --method hsvmlr --pssm \"$1\"");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_betaturn")]).arg(repository().join("fixtures/bt426/pssm"));
        let output = shell.current_dir(scratch.path("")).output().unwrap();
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot write"));
        assert_eq!(scratch.read(file), "earlier");
    }
    assert_eq!(scratch.names(), ["out", "own.model", "set"]);
    assert_eq!(fs::read_dir(scratch.path("out/predictions")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let scratch = Scratch::new();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' HUP; exec \"$0\" predict - --model fast -o out.tsv", env!("CARGO_BIN_EXE_betaturn")]);
    let mut child = shell.current_dir(scratch.path("")).stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, proteins) = (child.stdin.take().unwrap(), many_proteins());
    input.write_all(proteins.as_bytes()).unwrap();
    send("HUP", &child);
    input.write_all(proteins.replace('p', "q").as_bytes()).unwrap();
    drop(input);
    assert!(child.wait().unwrap().success() && scratch.path("out.tsv").exists());
}

#[cfg(unix)]
fn send(signal: &str, child: &std::process::Child) {
    let script = format!("kill -{signal} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn concurrent_first_runs_and_a_cut_cache_give_the_right_result() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", PROTEIN_G);
    let predict = "predict in.fasta --model fixtures/models/v1/esm.model";
    let expected = scratch.run(predict);
    let start = || {
        scratch.command(predict).env("BETATURN_CACHE", scratch.path("cache")).stdout(Stdio::piped()).spawn().unwrap()
    };
    let check = |child: std::process::Child| assert_eq!(child.wait_with_output().unwrap().stdout, expected.as_bytes());
    [start(), start(), start()].into_iter().for_each(check);
    for entry in fs::read_dir(scratch.path("cache/esm")).unwrap() {
        fs::File::options().write(true).open(entry.unwrap().path()).unwrap().set_len(100_000).unwrap();
    }
    scratch.write("cache/esm/.betaturn-killed.partial", "half");
    check(start());
    assert!(!scratch.path("cache/esm/.betaturn-killed.partial").exists());
}
