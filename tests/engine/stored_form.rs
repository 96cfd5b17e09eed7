//! Format 1 of the stored grammar, written and read without the engine.

use whytest::Grammar;

pub const RETURN: u32 = 0;
pub const EXIT: u32 = 1;
/// Method 0. The others follow.
pub const CALL: u32 = 2;
/// The start rule. The others follow.
pub const RULE: u32 = 1 << 30;
const HEADER: &[u8] = b"WPDG\x01\0\0\0";

pub fn stored(grammar: &Grammar) -> Vec<u8> {
    let mut bytes = Vec::new();
    grammar.write_to(&mut bytes).expect("memory takes every write");
    bytes
}

/// `ends` holds the offset at which each test ends.
pub fn encode(bodies: &[Vec<u32>], ends: &[u64]) -> Vec<u8> {
    let mut words = vec![bodies.len() as u32];
    for body in bodies {
        words.push(body.len() as u32);
        words.extend(body);
    }
    words.push(ends.len() as u32);
    words.extend(ends.iter().flat_map(|&end| [end as u32, (end >> 32) as u32]));
    let payload: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    [HEADER, &zstd::encode_all(&payload[..], 0).expect("memory takes every write")].concat()
}

/// What each rule but the start rule expands to.
pub fn expansions(grammar: &Grammar) -> Vec<Vec<u32>> {
    let payload = zstd::decode_all(&stored(grammar)[HEADER.len()..]).expect("a zstd frame");
    let mut words = payload.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut word = || words.next().expect("a whole grammar");
    let bodies: Vec<Vec<u32>> = (0..word()).map(|_| (0..word()).map(|_| word()).collect()).collect();
    bodies[1..].iter().map(|body| expand(&bodies, body)).collect()
}

fn expand(bodies: &[Vec<u32>], body: &[u32]) -> Vec<u32> {
    let expand_one = |&code: &u32| {
        code.checked_sub(RULE).map_or(vec![code], |rule| expand(bodies, &bodies[rule as usize]))
    };
    body.iter().flat_map(expand_one).collect()
}
