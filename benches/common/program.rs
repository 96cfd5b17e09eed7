//! A made-up program, whose traces repeat as real ones do.
//!
//! Its methods lie in layers, and call only into the next. What a method calls depends on its argument.

use whytest::{Event, MethodId};

const LAYERS: u32 = 10;
const ARGUMENTS: u64 = 8;
const CALL_SITES: u64 = 3;

pub struct Program {
    pub methods: u32,
}

impl Program {
    /// A test that calls into its own part of the first layer until it has at least `events` events.
    pub fn trace(&self, test: u64, events: usize) -> Vec<Event> {
        let (mut trace, mut bits) = (Vec::new(), scramble(test));
        while trace.len() < events {
            bits = scramble(bits);
            let entry = (test + bits % 32) % u64::from(self.methods / LAYERS);
            self.call(entry as u32, (bits >> 32) % ARGUMENTS, &mut trace);
        }
        trace
    }

    fn call(&self, method: u32, argument: u64, trace: &mut Vec<Event>) {
        let width = self.methods / LAYERS;
        let next_layer = (method / width + 1) * width;
        trace.push(Event::Call(MethodId(method)));
        let sites = if next_layer < self.methods { CALL_SITES } else { 0 };
        for site in 0..sites {
            let site_bits = scramble(u64::from(method) * CALL_SITES + site);
            let callee =
                if site == 0 { method + width } else { next_layer + (site_bits % u64::from(width)) as u32 };
            let bits = scramble(site_bits ^ argument);
            let times = [0, 0, 0, 0, 0, 1, 1, 2][bits as usize % 8];
            for _ in 0..times {
                self.call(callee, (bits >> 32) % ARGUMENTS, trace);
            }
        }
        trace.push(Event::Return);
    }
}

/// SplitMix64.
pub fn scramble(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
