//! The glossary in the explorer's help.

#[rustfmt::skip]
pub(crate) const GLOSSARY: &[(&str, &str)] = &[
    ("APFD", "Average percentage of faults detected: from 0 to 1, and higher the sooner an order finds the faults. A shuffle gets about 0.5 if each fault has one detecting test, and more if it has several."),
    ("APFDc", "APFD that counts the tests' time instead of their number."),
    ("chain", "A def-use chain: a line that gives a variable its value, and a line that reads that value. A test covers it if the value really gets there."),
    ("coverage", "The chains that a test still has, N, as a share of the most that any test has, max N."),
    ("digram", "Two symbols side by side. SEQUITUR lets none occur twice."),
    ("fault score", "For the timed strategy, how likely a test is to fail, compared with the others. It grows with the edits that the test reaches and the chains that it covers, and falls as earlier tests try those."),
    ("fan-in", "How many different methods call a method. A fault in it spreads that widely."),
    ("impact set", "The changed methods, those called after one, and those that one returns into."),
    ("live APFD", "The APFD of the picks so far, followed by the waiting tests in the dataset's order."),
    ("past faults", "How many faults a method has had: bug-fix commits that `whytest history` finds, and failures under `whytest run`."),
    ("φ1", "The share of coverage in a priority. Risk has the rest."),
    ("priority", "φ1 × coverage + (1 − φ1) × risk. The waiting test with the highest goes next."),
    ("risk", "The mean weight of the chains that a test still has. Losing a light chain raises it."),
    ("rule", "A name, such as R2, for a stretch of trace that repeats. T is the start rule, which holds all traces."),
    ("run", "A trace up to an exit, x. Within it, r is a return and a name is a call."),
    ("scope", "The chains that the ranking tries to cover."),
    ("seeded fault", "A small mistake that `whytest seed` has planted in a copy of the code, to see which tests detect it."),
    ("SEQUITUR", "Compresses the traces as it reads them, by making a rule of every digram that repeats."),
    ("skip count", "Returns that the backward search has passed, and whose calls it has yet to meet. A call met at 0 is on the stack."),
    ("survivor", "A fault that no test detects. APFD leaves it out."),
    ("tail", "The tests that have no chain left once the others are picked. They follow by their first priority."),
    ("weight", "A method's past faults × its fan-in, each as a share of the largest. All its chains have it."),
    ("WPDAG", "The whole-path DAG: the rules as nodes, with an edge to each symbol in their bodies. WPDAGImpact searches it."),
];
