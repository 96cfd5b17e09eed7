//! Whatever is done to a valid file, the result is a sound dataset or an error that names the file.

use std::io::Read;
use std::path::Path;

use super::super::formats::recognise;
use super::super::input::InputFile;
use super::try_import;
use crate::fuzz::{self, corrupted, corruptions};
use crate::store::generated;

const REPORTS: &[&str] = &[
    "c/c-merged-lcov1.16.info",
    "c/c-merged-lcov2.3.info",
    "rust/totals.info",
    "c/c-whole-run.json",
    "python/traces/test_bundle.json.gz",
    "other/array-closed.json",
    "python/dynamic-line.json.gz",
    "java/jacoco/demo.StatsTest.clamp.xml",
    "java/badua/demo.StatsTest.clamp.xml",
    "java/stats-full-matrix.xml",
    "java/stats-linecoverage.xml",
    "js/bail.json.gz",
    "other/pytest-outcomes.xml",
];

const TEXTS: &[&str] = &[
    "test,du1,du2,seconds\nt1,1,0,0.5\nt2,x,,2\n",
    "Title;;\nfault\\test;t1;t2\nF1;1;0\nF2;0;1\n",
    "fault,test,method\nF1,t1,A\nF2,\"t2\",B\n",
    "test,chain,method,var,def,use\nt1,du1,A,x,1,2\nt2,du2,B,y,3,4\n",
    "file,method,past faults,fan in\na.c,A,2,1\na.c,B,0,3\n",
    "class,test,du1,F1,time (ms)\nA,t,1,x,\"1,500.5\"\nB,t,0,,2 min\nTotal,,1,1,\n",
    "| test | F1 | F2 |\n|---|---|---|\n| t1 | x | |\n| t2 | | x |\n",
    "t1: du1 du2\nt2: du2, du3\n",
    "(1) A B r r x\nTrace 2:\nACrrxABrrx\nt3\tA r\n",
    r#"{"version": 2, "tests": [{"uniformPath": "a/t", "duration": 1, "coverage": {"0": "1-3,7"}}], "files": [{"path": "a.c"}]}"#,
    "1 2 3\n2 4\n\n17 4\n",
    "# runs\nt1: A B r r x\nA C r x A r\n",
];

fn report(path: &str) -> Vec<u8> {
    let found = InputFile { path: Path::new("tests/data/reports").join(path), is_named: true };
    let mut bytes = Vec::new();
    found.open().unwrap().1.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_corrupted_file_gives_an_error_or_a_dataset_that_opens_again() {
    for valid in
        REPORTS.iter().map(|path| report(path)).chain(TEXTS.iter().map(|text| text.as_bytes().to_vec()))
    {
        generated::check(fuzz::cases(200), corruptions(), |corruptions, hard| {
            // Beside the sound file, its names are matched too.
            let files = [
                ("corrupted", corrupted(valid.clone(), &corruptions)),
                ("sound", valid.clone()),
                ("labels", b"t1: A r".to_vec()),
            ];
            let is_numbered = valid[0].is_ascii_digit();
            match try_import(&files[..if is_numbered { 1 } else { 3 }]) {
                Err(message) => {
                    hard.note("refused", true);
                    assert!(message.starts_with("corrupted: ") && message.contains("\n  "), "{message}");
                    assert!(!message.contains('\x1b'), "{message}");
                }
                Ok(imported) => {
                    hard.note("read", true);
                    fuzz::assert_opens_again(&imported.dataset.suite);
                }
            }
        });
    }
}

#[test]
fn a_report_that_is_cut_short_is_refused_at_its_place() {
    for path in REPORTS {
        let whole = report(path);
        for length in (1..40).map(|part| whole.len() * part / 40) {
            let cut = &whole[..length];
            let head = super::input::open("cut", Box::new(std::io::Cursor::new(cut.to_vec()))).unwrap().0;
            let end = head.text.trim_end();
            // These formats cannot tell such an end from a proper one.
            let is_between = match *path {
                "other/array-closed.json" => end.trim_end_matches(',').ends_with('}'),
                _ => path.ends_with(".info") && !end.rsplit("end_of_record").next().unwrap().contains("SF:"),
            };
            match try_import(&[("cut", cut)]) {
                Err(message) => {
                    assert!(message.contains(": line ") || recognise(&head).is_none(), "{message}")
                }
                Ok(_) => assert!(is_between, "{path} is read, though it ends at byte {length}"),
            }
        }
    }
}
