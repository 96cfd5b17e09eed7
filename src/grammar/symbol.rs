//! The events of a trace and the symbols of a rule, and their packed form.

use crate::util::ids::{Id, MethodId, NodeId, RuleId};

/// One token of a call trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// A method is entered.
    Call(MethodId),
    /// The innermost open call ends: the papers' `r`.
    Return,
    /// The run ends, closing every open call: the papers' `x`.
    Exit,
}

/// An element of a rule's body, and a node of the DAG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Symbol {
    Rule(RuleId),
    Call(MethodId),
    Return,
    Exit,
}

impl From<Event> for Symbol {
    #[inline]
    fn from(event: Event) -> Self {
        match event {
            Event::Call(method) => Self::Call(method),
            Event::Return => Self::Return,
            Event::Exit => Self::Exit,
        }
    }
}

/// A `Symbol` in 31 bits: 0 returns, 1 exits, then calls, and rules from `FIRST_RULE` up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Packed(pub u32);

const FIRST_CALL: u32 = 2;
const FIRST_RULE: u32 = 1 << 30;

impl Packed {
    #[inline]
    pub fn new(symbol: Symbol) -> Self {
        Self(match symbol {
            Symbol::Return => 0,
            Symbol::Exit => 1,
            Symbol::Call(method) => method.0.saturating_add(FIRST_CALL),
            Symbol::Rule(rule) => rule.0 + FIRST_RULE,
        })
    }

    #[inline]
    pub fn symbol(self) -> Symbol {
        match self.0 {
            0 => Symbol::Return,
            1 => Symbol::Exit,
            code @ FIRST_RULE.. => Symbol::Rule(RuleId::new((code - FIRST_RULE) as usize)),
            code => Symbol::Call(MethodId(code - FIRST_CALL)),
        }
    }

    /// The symbol's DAG node. Terminals are numbered first, and then the rules.
    #[inline]
    pub fn node(self, terminals: u32) -> NodeId {
        NodeId(self.0 - u32::from(self.0 >= FIRST_RULE) * (FIRST_RULE - terminals))
    }

    #[inline]
    pub fn rule(self) -> Option<RuleId> {
        self.0.checked_sub(FIRST_RULE).map(RuleId)
    }
}
