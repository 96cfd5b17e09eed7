//! Prints the tests that the edits in a recorded project call for, in order, each with its reasons.
//!
//! `cargo run --example select -- PROJECT_FOLDER`

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = whytest::open_project(std::env::args().nth(1).unwrap_or(".".into()))?;
    let (suite, answer) = (&project.suite, whytest::ask(&project.suite, &project.question));
    for id in whytest::new_tests(&answer) {
        println!("{}\n    is new", id.escape_debug());
    }
    for step in answer.steps() {
        println!("{}", suite.test_id(step.test()).escape_debug());
        for reason in whytest::reasons(suite, &answer, step.test()) {
            println!("    {}", reason.text);
        }
    }
    println!("{} of {} recorded tests are selected.", answer.selected().len(), suite.all_tests().len());
    Ok(())
}
