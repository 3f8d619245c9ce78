//! The pages, driven in Chromium.

use std::{fs, io::ErrorKind, process::Command};

use betaturn_chain::{Annotation, Turn, TurnType};
use betaturn_report::{Axis, Block, Document, Mark, Plot, Protein, Section, Series, Table, prediction_page};

const MARKUP: &str = r#"</script><img src=x onerror="alert(1)"><!--'&amp;{{ 1 }}"#;

/// Loads `page`, runs `script` as the body of an async function, and checks the list that it returns.
fn check_in_browser(page: &str, script: &str, expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let driver = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)];
         (async () => {{ {script} }})().catch((error) => [error])
           .then((found) => document.documentElement.replaceChildren(`\\n\\t${{found.join('\\n\\t')}}\\n`));</script>"
    );
    let path = folder.path().join("page.html");
    fs::write(&path, page.replace("</body>", &driver)).unwrap();

    let mut command = Command::new("chromium");
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    command.args(["--disable-background-networking", "--disable-component-update", "--window-size=1400,900"]);
    command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&path).unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    let output = match command.arg("--dump-dom").arg(&path).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return eprintln!("skipped: chromium is not installed"),
        output => output.unwrap(),
    };
    let text = String::from_utf8_lossy(&output.stdout).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let found: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix('\t')).collect();
    assert_eq!(found, expected, "{}", String::from_utf8_lossy(&output.stderr));
}

fn annotation(id: String, turns: Vec<Turn>) -> Annotation {
    let turn: Vec<bool> = (0..300).map(|index| turns.iter().any(|turn| turn.residues().contains(&index))).collect();
    let probability = turn.iter().map(|&turn| if turn { 0.8 } else { 0.1 }).collect();
    Annotation { id, sequence: "VYNGKT".repeat(50), turn, turns: Some(turns), probability, ..Annotation::default() }
}

#[test]
fn a_thousand_proteins_sort_filter_and_draw_on_demand() {
    let turns = || vec![Turn(1, TurnType::IPrime), Turn(158, TurnType::II)];
    let mut predicted: Vec<_> = (0..1000).map(|index| annotation(format!("p{index}"), turns())).collect();
    predicted[700].id = MARKUP.into();
    let observed = annotation(MARKUP.into(), vec![Turn(158, TurnType::VIII)]);
    let mut proteins: Vec<_> =
        predicted.iter().map(|predicted| Protein { predicted, turn_probabilities: &[], observed: None }).collect();
    proteins[700] = Protein { predicted: &predicted[700], turn_probabilities: &[0.4, 0.97], observed: Some(&observed) };

    let script = "
        const firstRow = () => all('tbody tr:first-child td').map((cell) => cell.textContent).join(' ');
        const found = [all('.protein').length, all('.protein svg').length < 10, all('tbody tr').length, firstRow()];
        all('th button')[4].click();
        found.push(firstRow());
        all('tbody tr')[0].click();
        const card = all('.chosen')[0].closest('.protein');
        found.push(card.querySelector('h2').firstChild.data, card.querySelectorAll('.turn.observed').length);
        all('th button')[4].click();
        found.push(firstRow());
        Object.assign(all('#filter')[0], { value: 'P99' }).dispatchEvent(new Event('input'));
        return [...found, all('#range')[0].textContent, all('img').length];";
    let (best, worst) = (format!("{MARKUP} 159–162 NGKT II 0.97 VIII"), format!("{MARKUP} 2–5 YNGK I' 0.40 none"));
    // The observed turn is drawn twice, since it spans the end of a line.
    let expected = ["1000", "true", "100", "p0 2–5 YNGK I' 0.80 ", &best, MARKUP, "2", &worst, "1–22 of 22 turns", "0"];
    check_in_browser(&prediction_page(&proteins, MARKUP, 0.38).unwrap(), script, &expected);
}

#[test]
fn a_document_shows_its_plots_and_keeps_names_as_text() {
    let mut table = Table::new([MARKUP]);
    table.push([MARKUP]);
    let series = vec![Series { name: MARKUP.into(), mark: Mark::Line, points: vec![[0.0, 0.0], [0.5, 1.0]] }];
    let plot = Plot { name: "roc".into(), title: MARKUP.into(), x: Axis::Unit("x"), y: Axis::Unit("y"), series };
    let sections = vec![
        Section { heading: "Full", blocks: vec![Block::Table(MARKUP.into(), table), Block::Plots(vec![plot])] },
        Section { heading: "Empty", blocks: Vec::new() },
    ];
    let page = Document { title: MARKUP.into(), introduction: Vec::new(), sections }.to_html().unwrap();
    let script = "return [document.title, all('td')[0].textContent, all('svg text')[0].textContent,
                          all('svg g path')[0].getBBox().height, all('section').length, all('img').length];";
    check_in_browser(&page, script, &[MARKUP, MARKUP, MARKUP, "320", "1", "0"]);
}
