//! Where each digram is. SEQUITUR removes nearly as many as it adds, so this table leaves no tombstones.

/// Two symbols' codes, the first in the high half.
pub(super) type Digram = u64;

const EMPTY: Digram = Digram::MAX;
const FIRST_BITS: u32 = 6;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot {
    digram: Digram,
    node: u32,
}

/// Open addressing with linear probing, at most half full.
pub(super) struct Digrams {
    slots: Vec<Slot>,
    shift: u32,
    len: usize,
}

impl Default for Digrams {
    fn default() -> Self {
        Self::with_bits(FIRST_BITS)
    }
}

impl Digrams {
    fn with_bits(bits: u32) -> Self {
        Self { slots: vec![Slot { digram: EMPTY, node: 0 }; 1 << bits], shift: 64 - bits, len: 0 }
    }

    fn home(&self, digram: Digram) -> usize {
        ((digram ^ digram >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    /// Its slot, or else the empty one that it would take.
    fn find(&self, digram: Digram) -> usize {
        let mut at = self.home(digram);
        while ![digram, EMPTY].contains(&{ self.slots[at].digram }) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    pub fn get(&self, digram: Digram) -> Option<u32> {
        let slot = self.slots[self.find(digram)];
        (slot.digram != EMPTY).then_some(slot.node)
    }

    /// The node that it has. One that is new gets `node`.
    pub fn get_or_insert(&mut self, digram: Digram, node: u32) -> u32 {
        let at = self.find(digram);
        if self.slots[at].digram != EMPTY {
            return self.slots[at].node;
        }
        self.slots[at] = Slot { digram, node };
        self.len += 1;
        if self.len * 2 > self.slots.len() {
            self.grow();
        }
        node
    }

    pub fn set(&mut self, digram: Digram, node: u32) {
        if self.get_or_insert(digram, node) != node {
            let at = self.find(digram);
            self.slots[at].node = node;
        }
    }

    /// Tells whether it had that node. If not, it stays.
    pub fn remove(&mut self, digram: Digram, node: u32) -> bool {
        let (mut hole, mask) = (self.find(digram), self.slots.len() - 1);
        if self.slots[hole].digram == EMPTY || self.slots[hole].node != node {
            return false;
        }
        let mut at = (hole + 1) & mask;
        while self.slots[at].digram != EMPTY {
            // It moves into the hole unless that lies before its home.
            if at.wrapping_sub(self.home(self.slots[at].digram)) & mask >= at.wrapping_sub(hole) & mask {
                self.slots[hole] = self.slots[at];
                hole = at;
            }
            at = (at + 1) & mask;
        }
        self.slots[hole].digram = EMPTY;
        self.len -= 1;
        true
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_bits(65 - self.shift));
        old.slots
            .iter()
            .filter(|slot| slot.digram != EMPTY)
            .for_each(|slot| _ = self.get_or_insert(slot.digram, slot.node));
    }
}
