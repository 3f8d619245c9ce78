//! `betaturn svm`, alone and beside LIBSVM's programs.

use std::fmt::Write;

use crate::support::Scratch;

/// Two overlapping classes, with `labels`, in `data.txt`.
fn scratch_with(labels: [i32; 2]) -> Scratch {
    let (scratch, mut text) = (Scratch::new(), String::new());
    for row in 0..300 {
        let [x, y, noise] = [0.754_877_7, 0.569_840_3, 0.414_213_6].map(|step: f64| (f64::from(row) * step).fract());
        writeln!(text, "{} 1:{x:.5} 3:{y:.5}", labels[usize::from(x * x + y + 0.5 * noise > 1.2)]).unwrap();
    }
    scratch.write("data.txt", text);
    scratch
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', '\n', ',', '%']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn each_program_reads_the_other_s_models() {
    for labels @ [first, second] in [[-1, 1], [-7, 42], [2, 0]] {
        let scratch = scratch_with(labels);
        let flags = format!("-s 0 -t 2 -c 8 -g 2 -e 0.0001 -m 10 -h 0 -w{first} 0.5 -w{second} 3 -b 1 data.txt");
        let Some(theirs) = scratch.outside(&format!("svm-train {flags} theirs")) else {
            return;
        };
        let ours = scratch.run(&format!("svm train {flags} ours"));
        let solution = |text: &str| numbers(text.lines().rfind(|line| line.starts_with("obj")).unwrap());
        let (ours, theirs) = (solution(&ours), solution(&theirs));
        assert!((ours[0] / theirs[0] - 1.0).abs() < 1e-4 && (ours[1] - theirs[1]).abs() < 1e-2, "{ours:?} {theirs:?}");
        for (model, flag) in [("ours", 0), ("ours", 1), ("theirs", 0), ("theirs", 1)] {
            let accuracy = scratch.run(&format!("svm predict -b {flag} data.txt {model} a"));
            assert!(
                scratch.outside(&format!("svm-predict -b {flag} data.txt {model} b")).unwrap().ends_with(&accuracy)
            );
            let (a, b) = (numbers(&scratch.read("a")), numbers(&scratch.read("b")));
            assert!(a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() < 1e-3), "{model} -b {flag}");
        }
    }
}

#[test]
fn cross_validation_prints_its_accuracy_and_writes_no_model() {
    let scratch = scratch_with([0, 1]);
    let printed = scratch.run("svm train -q -c 8 -v 5 data.txt");
    assert!(printed.starts_with("Cross Validation Accuracy = ") && numbers(&printed)[0] > 85.0, "{printed}");
    assert!(!scratch.path("data.txt.model").exists());
    assert_eq!(scratch.run("svm train -q data.txt"), "");
    assert_eq!(scratch.run("svm predict data.txt data.txt.model -").lines().count(), 300);
}

#[test]
fn mistakes_get_their_cause() {
    let scratch = scratch_with([0, 1]);
    scratch.write("three.txt", "1 1:1\n2 1:2\n3 1:3\n");
    scratch.write("table.csv", "1,0.5,0.25\n");
    scratch.run("svm train data.txt plain");
    for (arguments, status, cause) in [
        ("svm train three.txt m", 1, "3 different labels"),
        ("svm train table.csv m", 1, "table.csv: line 1"),
        ("svm train -w-1 2 data.txt m", 1, "are 0 and 1"),
        ("svm train -c -1 data.txt m", 1, "cost C"),
        ("svm train -t 0 data.txt m", 2, "possible values: 2"),
        ("svm train data.txt data.txt", 1, "overwrite"),
        ("svm predict -b 1 data.txt plain m", 1, "train it with -b 1"),
        ("svm predict plain data.txt m", 1, "not a line of a LIBSVM model"),
    ] {
        let message = scratch.fail(arguments, status);
        assert!(message.contains(cause) && !scratch.path("m").exists(), "`{arguments}`: {message}");
    }
}
