//! A new grammar from tests of existing ones, copied rule by rule.
//!
//! The cost follows the sizes of the grammars, however few tests change.

use super::sequitur::Sequitur;
use super::{Grammar, GrammarError, Symbol};
use crate::util::ids::{Id, MethodId, RuleId, TestId};
use crate::util::limits::MAX_ENTRIES;

/// A grammar to take tests from. See [`Grammar::splice`].
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    grammar: &'a Grammar,
    methods: Option<&'a [MethodId]>,
}

impl<'a> Source<'a> {
    /// A source whose methods keep their numbers.
    pub fn new(grammar: &'a Grammar) -> Self {
        Self { grammar, methods: None }
    }

    /// A source whose method `n` becomes `methods[n]`.
    pub fn renumbered(grammar: &'a Grammar, methods: &'a [MethodId]) -> Self {
        Self { grammar, methods: Some(methods) }
    }
}

impl Grammar {
    /// The grammar of `tests`, each an index into `sources` and a test there. This is how tests are
    /// replaced, dropped, reordered and merged. No trace is expanded: the cost follows the grammars' sizes.
    pub fn splice(sources: &[Source<'_>], tests: &[(usize, TestId)]) -> Result<Self, GrammarError> {
        let mut bounds = vec![0];
        for &(source, test) in tests {
            let source = sources.get(source).filter(|source| test.index() < source.grammar.test_count());
            let span = source.ok_or(GrammarError::UnknownTest)?.grammar.span(test);
            bounds.push(bounds[bounds.len() - 1] + (span.end - span.start));
        }
        let mut sequitur = Sequitur::default();
        let mut copiers: Vec<_> = sources.iter().map(|&source| Copier::new(source)).collect();
        // Consecutive tests are copied together, so that rules which span two of them survive.
        for run in tests.chunk_by(|left, right| left.0 == right.0 && left.1.0 + 1 == right.1.0) {
            let copier = &mut copiers[run[0].0];
            let grammar = copier.source.grammar;
            let offsets = grammar.span(run[0].1).start..grammar.span(run[run.len() - 1].1).end;
            for (_, symbol) in grammar.forward(RuleId::START, offsets) {
                let copy = copier.copy(symbol, &mut sequitur)?;
                sequitur.push(RuleId::START, copy);
            }
        }
        Self::assemble(sequitur.finish(), bounds)
    }
}

struct Copier<'a> {
    source: Source<'a>,
    copies: Vec<Option<RuleId>>,
}

impl<'a> Copier<'a> {
    fn new(source: Source<'a>) -> Self {
        Self { source, copies: vec![None; source.grammar.rule_count()] }
    }

    /// `symbol` as the new grammar knows it. Rules that it lacks are copied, children first.
    fn copy(&mut self, symbol: Symbol, into: &mut Sequitur) -> Result<Symbol, GrammarError> {
        let grammar = self.source.grammar;
        let mut path: Vec<_> =
            self.missing(symbol).map(|rule| (rule, grammar.body(rule))).into_iter().collect();
        while let Some((rule, unseen)) = path.last_mut() {
            if let Some(child) = unseen.find_map(|symbol| self.missing(symbol)) {
                path.push((child, grammar.body(child)));
                continue;
            }
            let copy = into.open_rule();
            for symbol in grammar.body(*rule) {
                into.push(copy, self.translate(symbol)?);
            }
            into.close_rule(copy);
            self.copies[*rule] = Some(copy);
            path.pop();
        }
        self.translate(symbol)
    }

    fn missing(&self, symbol: Symbol) -> Option<RuleId> {
        match symbol {
            Symbol::Rule(rule) if self.copies[rule].is_none() => Some(rule),
            _ => None,
        }
    }

    fn translate(&self, symbol: Symbol) -> Result<Symbol, GrammarError> {
        match (symbol, self.source.methods) {
            (Symbol::Rule(rule), _) => {
                Ok(Symbol::Rule(self.copies[rule].expect("children are copied first")))
            }
            (Symbol::Call(method), Some(methods)) => {
                let renumbered = methods.get(method.index()).filter(|method| method.index() < MAX_ENTRIES);
                renumbered.map(|&method| Symbol::Call(method)).ok_or(GrammarError::UnknownMethod)
            }
            _ => Ok(symbol),
        }
    }
}
