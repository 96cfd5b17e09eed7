//! Prints the tests to run for some changed methods, in order.
//!
//! `cargo run --example plan -- demo-data/checkout.json Coupon.discount`

use whytest::{Change, Question};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let suite = whytest::open(arguments.next().ok_or("name a dataset, and then the changed methods")?)?.suite;
    let mut question = Question::default();
    for name in arguments {
        question.changes.push(Change::Method(suite.find_method(&name)?));
    }
    let answer = whytest::ask(&suite, &question);
    for step in answer.steps() {
        let priority = answer.priority(step).map_or(0.0, |priority| priority.value);
        println!("{priority:.3}  {}", suite.test_id(step.test()).escape_debug());
    }
    if let Some(apfd) = answer.apfd() {
        println!("APFD {apfd:.3}");
    }
    Ok(())
}
