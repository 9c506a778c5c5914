//! A fast hash whose values are stored in sessions, so unlike the standard library's it never changes.
//! It tells edits apart; it is no defence against someone who looks for collisions.

/// A hash that is the same in every release.
#[derive(Clone, Copy, Default)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self::default().and(text)
    }

    pub fn and(self, text: &str) -> Self {
        let (words, rest) = text.as_bytes().as_chunks();
        let words = words.iter().map(|word| u64::from_le_bytes(*word)).chain(rest.iter().map(|byte| u64::from(*byte)));
        words.fold(self, Self::and_number).and_number(text.len() as u64)
    }

    pub(crate) fn and_number(self, number: u64) -> Self {
        let mixed = (self.0 ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(mixed ^ (mixed >> 32))
    }
}
