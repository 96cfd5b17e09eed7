//! Many short lists in one allocation.

use std::marker::PhantomData;
use std::ops::{Index, Range};

use crate::ids::Id;

/// A list of `T` for each `K`.
#[derive(Clone, Debug)]
pub(crate) struct Lists<K, T> {
    bounds: Vec<usize>,
    items: Vec<T>,
    key: PhantomData<K>,
}

impl<K, T> Default for Lists<K, T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, T> Lists<K, T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// All lists, joined.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where one list lies in `items`.
    pub fn range(&self, key: K) -> Range<usize> {
        self.bounds[key.index()]..self.bounds[key.index() + 1]
    }
}

impl<K: Id, T: Id> Lists<K, T> {
    /// Groups pairs by key, keeping their order.
    pub fn group(keys: usize, pairs: impl Iterator<Item = (K, T)> + Clone) -> Self {
        let mut bounds = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| bounds[key.index() + 1] += 1);
        for key in 0..keys {
            bounds[key + 1] += bounds[key];
        }
        let mut items = vec![T::new(0); bounds[keys]];
        let mut free = bounds.clone();
        pairs.for_each(|(key, item)| {
            items[free[key.index()]] = item;
            free[key.index()] += 1;
        });
        Self { bounds, items, key: PhantomData }
    }
}

impl<K: Id, T> Index<K> for Lists<K, T> {
    type Output = [T];

    fn index(&self, key: K) -> &[T] {
        &self.items[self.range(key)]
    }
}

/// Adds to a sorted list, which stays sorted and distinct.
pub(crate) fn unite<T: Ord>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    list.extend(more);
    list.sort_unstable();
    list.dedup();
}
