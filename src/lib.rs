//! I changed these methods: which tests must run, in what order, and why?
//!
//! ```
//! use whytest::{Change, Question};
//!
//! let suite = whytest::open("demo-data/worked-example.json")?.suite;
//! let mut question = Question::default();
//! question.changes.push(Change::Method(suite.find_method("H")?));
//!
//! let answer = whytest::ask(&suite, &question);
//! let order: Vec<&str> = answer.steps().iter().map(|step| suite.test_id(step.test())).collect();
//! assert_eq!(order, ["t1", "t3", "t6"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod bounded;
mod budget;
mod change;
mod choice;
mod cli;
mod dataset;
mod explain;
mod extent;
#[cfg(test)]
mod fuzz;
mod fuzzy;
mod grammar;
mod highlight;
mod history;
mod ids;
mod impact;
mod import;
mod json;
mod language;
mod limits;
mod lists;
mod merge;
mod origin;
mod packed;
mod page;
mod parallel;
mod project;
mod question;
mod rank;
mod record;
mod report;
mod run;
#[cfg(unix)]
mod seed;
mod study;
mod suite;
mod syntax;
mod text;
mod tui;
mod working;

pub use answer::{Answer, ask, impact};
pub use cli::main;
pub use dataset::{Dataset, DatasetError, open, read};
pub use extent::{Faults, Scope, Select};
pub use grammar::{Event, Grammar, GrammarBuilder, GrammarError, Source};
pub use ids::{ChainId, MethodId, TestId};
pub use impact::{Reach, Witness};
pub use question::{Change, Question};
pub use rank::{Cause, Ordering, Phi, Priority, Step, Strategy};
pub use suite::{LookupError, Suite};
#[doc(hidden)]
pub use tui::Headless;
