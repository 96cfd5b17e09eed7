//! Each command that writes, killed at seeded moments. `WHYTEST_KILLS` says how often.

use std::io::Read;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::Project;

const CODE: &str = "def double(x):\n    return x * 2\n";
const TESTS: &str = "import subprocess, sys, time, pytest, m
@pytest.mark.parametrize('x', range(40))
def test_double(x): assert m.double(x) == x + x
def test_child(): subprocess.run([sys.executable, '-c', 'import m; m.double(1)'], check=True)
";

impl Project {
    /// Every process that the script starts inherits one pipe, so its end shows that none is left.
    fn kill_after(&self, script: &str, time: Duration) {
        let mut command =
            self.command(&format!(r#"export TMPDIR="$PWD/.tmp"; {script} 9>&1 >/dev/null 2>&1"#));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(time);
        child.kill().unwrap();
        child.wait().unwrap();
        let (mut pipe, (sender, ended)) = (child.stdout.take().unwrap(), std::sync::mpsc::channel());
        std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).is_ok()));
        assert_eq!(ended.recv_timeout(Duration::from_secs(60)), Ok(true), "{script} has left a process");
    }
}

#[test]
#[ignore = "needs Python with pytest"]
fn the_earlier_data_opens_whole_after_a_kill_at_any_moment() {
    let kills: u32 = std::env::var("WHYTEST_KILLS").map_or(2, |count| count.parse().unwrap());
    let faults: String = (0..20_000).map(|fault| format!("f{fault},test_child\n")).collect();
    let project = Project::new(&[
        ("m.py", CODE),
        ("test_m.py", TESTS),
        (".tmp/faults.csv", &format!("fault,test\n{faults}")),
    ]);
    project.record("");
    for command in
        ["record -- $T", "run --select all", "seed --fresh", "import .whytest .tmp/faults.csv -o .whytest"]
    {
        let started = Instant::now();
        project.text(&format!("$W {command}"));
        let (whole, faults) = (started.elapsed(), project.export().list("faults").len());
        for turn in 1..=kills {
            // Multiples of the golden ratio spread evenly, however many there are.
            project.kill_after(
                &format!("exec $W {command}"),
                whole.mul_f64(1.1 * (f64::from(turn) * 0.618_034).fract()),
            );
            let export = project.export();
            assert_eq!(
                (export.list("tests").len(), export.trace("test_double[39]")),
                (41, vec!["double", "r"])
            );
            assert!(export.list("faults").len() == faults || command.starts_with("seed"), "{command}");
        }
    }
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_test_that_never_ends_does_not_outlive_whytest() {
    let test = "import os, time, m\ndef test_wait():\n    if m.double(0) == 0 and 'VICTIM' in os.environ:\n        os.kill(int(os.environ['VICTIM']), 9)\n        time.sleep(1000)\n";
    let project = Project::new(&[("m.py", CODE), ("test_m.py", test), (".tmp/kept", "")]);
    project.record("");
    for command in ["record -- $T", "run --select all", "seed -j 1"] {
        // It returns only once no process holds its output.
        let output = project.shell(&format!(r#"TMPDIR="$PWD/.tmp" VICTIM=$$ exec $W {command} 9>&1"#));
        assert_eq!((output.status.code(), project.text("ls .tmp")), (None, "kept\n".into()), "{command}");
    }
}
